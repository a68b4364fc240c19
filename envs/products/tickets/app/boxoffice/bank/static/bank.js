import { collectors, stripe } from "/static/forms.js";

const box = document.querySelector("#bank-details");
const form = box.closest("form");
const { currency, name, email } = box.dataset;
const cardCollector = collectors.get(form);
let elements;

function mount() {
  elements = stripe().elements({
    mode: "setup",
    currency,
    paymentMethodCreation: "manual",
    allowedPaymentMethodTypes: [currency === "eur" ? "sepa_debit" : "us_bank_account"],
  });
  const defaultValues = { billingDetails: { name, email } };
  elements.create("payment", { defaultValues }).mount(box.querySelector(".stripe-field"));
}

async function collect() {
  const checked = await elements.submit();
  if (checked.error) throw new Error(checked.error.message);
  const { paymentMethod, error } = await stripe().createPaymentMethod({ elements });
  if (error) throw new Error(error.message);
  return paymentMethod.id;
}

form.elements.method.addEventListener("change", ({ target }) => {
  const byBank = target.value === "bank";
  box.hidden = !byBank;
  form.querySelector(".card-choice").hidden = byBank;
  if (byBank && !elements) mount();
  collectors.set(form, byBank ? collect : cardCollector);
});

// Keeps the checkout's total in step with the buyer's choices.

import { call, read, say } from "/static/forms.js";

const form = document.querySelector("#checkout");
const table = form.querySelector("#quote");
const button = form.querySelector("button");
const format = new Intl.NumberFormat("en", {
  style: "currency",
  currency: document.body.dataset.currency,
});
const money = (cents) => format.format(cents / 100);
let asked = 0;

function addRow(label, cents, className = "") {
  if (!cents && !className) return;
  const row = table.insertRow();
  row.className = className;
  row.insertCell().textContent = label;
  Object.assign(row.insertCell(), { className: "n", textContent: money(cents) });
}

function show(quote) {
  const sum = (name) => quote.tickets.reduce((total, ticket) => total + ticket[name], 0);
  const due = { now: quote.total };
  table.replaceChildren();
  addRow("Tickets", sum("price"));
  addRow("Discounts", -sum("discount"));
  addRow("Booking fees", sum("fee"));
  addRow("Tax", sum("tax"));
  addRow("Order fee", quote.order_fee);
  // <feature extras>
  for (const extra of quote.extras) addRow(`${extra.quantity} × ${extra.name}`, extra.total);
  // </feature>
  addRow("Plan fee", quote.plan?.fee); // <feature instalments/>
  addRow("Total", quote.total, "sum");
  // <feature gift_credit>
  addRow("From your credit", -quote.credit);
  due.now -= quote.credit;
  // </feature>
  // <feature instalments>
  if (quote.plan) {
    const [first, ...later] = quote.plan.instalments;
    for (const part of later) {
      addRow(`Due ${new Date(part.due_at * 1000).toISOString().slice(0, 10)}`, part.amount);
    }
    due.now = first.amount;
  }
  // </feature>
  form.elements.expected_total.value = quote.total;
  form.toggleAttribute("data-free", due.now === 0);
  button.textContent = due.now ? `Pay ${money(due.now)}` : "Confirm";
}

async function refresh() {
  const turn = ++asked;
  button.disabled = true;
  try {
    const quote = await call("POST /api/quotes", read(form));
    if (turn !== asked) return;
    show(quote);
    say(form, "");
    button.disabled = false;
  } catch (error) {
    if (turn === asked) say(form, error.message, true);
  }
}

form.addEventListener("change", refresh);
refresh();

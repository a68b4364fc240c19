// An Element's frame. The merchant's page hears how the card's fields stand, never what they hold.

const inputs = Object.fromEntries([...document.querySelectorAll("input")].map((input) => [input.name, input]));
const countryMenu = document.querySelector("select");
const left = new Set(); // Fields whose being incomplete now counts as an error.
let settings = {};
let lastChange;

const tell = (type, details) => parent.postMessage({ type, ...details }, "*");

const shownInputs = () => Object.values(inputs).filter((input) => !input.closest("[hidden]"));

// The frames that make up one card: this one, or the number, expiry and CVC of its group.
function cardParts() {
  if (["card", "payment"].includes(BUILD.type)) return [window.cardPart];
  const parts = Array.from({ length: parent.length }, (_, index) => {
    try {
      return parent[index].cardPart;
    } catch {
      return undefined; // Another origin's frame.
    }
  });
  return parts.filter((part) => part?.group() === settings.group && part.type !== "payment");
}

function context() {
  const number = digitsOf(cardParts().map((part) => part.values().number).find(Boolean) ?? "");
  return { brand: brandOf(number).name, country: countryMenu?.value ?? BUILD.cardCountries[number] ?? "US" };
}

const problemOf = (input) => FIELDS[input.name].problem(input.value, context());

function errorOf(input) {
  const code = problemOf(input);
  return code && (code.startsWith("invalid") || left.has(input)) ? validationError(code) : undefined;
}

function arrangeAddress() {
  const { country } = context();
  let asksForCode = country in POSTAL_CODES;
  if (countryMenu) {
    const billing = settings.fields?.billingDetails;
    const address = billing?.address ?? billing;
    const omits = (part) => ["never", "if_required"].includes(address?.[part] ?? address);
    countryMenu.parentNode.hidden = omits("country");
    asksForCode &&= !omits("postalCode");
  } else {
    asksForCode &&= !settings.hidePostalCode && !problemOf(inputs.number);
  }
  const label = country === "US" ? (countryMenu ? "ZIP code" : "ZIP") : "Postal code";
  inputs.postal.parentNode.hidden = !asksForCode;
  inputs.postal.ariaLabel = label;
  if (countryMenu) inputs.postal.labels[0].textContent = label;
  else inputs.postal.placeholder = label;
}

function refresh() {
  if (inputs.postal) arrangeAddress();
  for (const input of Object.values(inputs)) {
    const error = errorOf(input);
    input.className = error ? "invalid" : !input.value ? "empty" : problemOf(input) ? "" : "complete";
    input.ariaInvalid = Boolean(error);
    const alert = input.parentNode.querySelector("p");
    if (alert) Object.assign(alert, { textContent: error?.message ?? "", hidden: !error });
  }
  const change = JSON.stringify(changeEvent());
  if (lastChange && change !== lastChange) tell("change", { event: changeEvent() });
  lastChange = change;
  reportHeight();
}

function changeEvent() {
  const shown = shownInputs();
  const event = { empty: shown.every((input) => !input.value), complete: !shown.some(problemOf) };
  if (BUILD.type === "payment") return { ...event, collapsed: false, value: { type: "card" } };
  return {
    ...event,
    error: shown.map(errorOf).find(Boolean),
    ...(inputs.number && { brand: context().brand }),
    ...(inputs.postal && { value: { postalCode: inputs.postal.value } }),
  };
}

// Frames of one origin can call each other. The merchant's page cannot.
window.cardPart = {
  type: BUILD.type,
  group: () => settings.group,
  values: () => Object.fromEntries(shownInputs().map((input) => [input.name, input.value])),
  validate() {
    for (const input of shownInputs()) left.add(input);
    refresh();
    return Object.fromEntries(shownInputs().map((input) => [input.name, problemOf(input)]));
  },
};

// `{error}`, or the card and the parts of its address that were asked for.
function readCard() {
  const unmounted = { number: "incomplete_number", expiry: "incomplete_expiry" };
  const problems = Object.assign(unmounted, ...cardParts().map((part) => part.validate()));
  const code = Object.values(problems).find(Boolean);
  if (code) return { error: validationError(code) };
  const { number, expiry, cvc, postal } = Object.assign({}, ...cardParts().map((part) => part.values()));
  const [exp_month, exp_year] = expiry.split(" / ");
  const hasCountry = countryMenu && !countryMenu.parentNode.hidden;
  return {
    card: { number: digitsOf(number), exp_month, exp_year, cvc },
    address: { ...(postal && { postal_code: postal }), ...(hasCountry && { country: countryMenu.value }) },
  };
}

function configure(wanted) {
  const postalCode = (from) => from.value?.postalCode ?? from.defaultValues?.billingDetails?.address?.postal_code;
  const country = (from) => from.defaultValues?.billingDetails?.address?.country;
  if (inputs.postal && postalCode(wanted) !== postalCode(settings)) inputs.postal.value = postalCode(wanted) ?? "";
  if (countryMenu && country(wanted) !== country(settings)) {
    countryMenu.value = country(wanted);
    countryMenu.value ||= "US";
  }
  settings = wanted;
  for (const control of document.querySelectorAll("input, select")) {
    control.disabled = Boolean(settings.disabled || settings.readOnly);
  }
  if (!inputs.postal && typeof settings.placeholder === "string") shownInputs()[0].placeholder = settings.placeholder;
  document.body.classList.toggle("with-icon", BUILD.type === "card" ? !settings.hideIcon : Boolean(settings.showIcon));
  applyLook(settings);
  refresh();
}

const ACTIONS = {
  configure: (message) => configure(message.settings),
  focus: () => (shownInputs().find(problemOf) ?? shownInputs()[0]).focus(),
  blur: () => document.activeElement.blur(),
  clear() {
    for (const input of Object.values(inputs)) input.value = "";
    left.clear();
    refresh();
  },
  validate: () => ({ error: readCard().error }),
  createToken({ identity, params }) {
    const { error, card, address } = readCard();
    if (error) return { error };
    const address_zip = address.postal_code ?? params?.address_zip;
    return callApi(identity, "POST", "tokens", { card: { ...params, address_zip, ...card } });
  },
  createPaymentMethod({ identity, params }) {
    const { error, card, address } = readCard();
    if (error) return { error };
    const given = params?.billing_details;
    const billing_details = { ...given, address: { ...given?.address, ...address } };
    return callApi(identity, "POST", "payment_methods", { ...params, type: "card", billing_details, card });
  },
};

addEventListener("message", async ({ source, data }) => {
  if (source !== parent || !Object.hasOwn(ACTIONS, data?.action)) return;
  const answer = await ACTIONS[data.action](data);
  if (data.id) tell("answer", { id: data.id, answer });
});

document.addEventListener("input", ({ target }) => {
  if (target !== countryMenu) {
    const fromEnd = target.value.length - target.selectionEnd;
    target.value = FIELDS[target.name].format(target.value, context());
    target.selectionStart = target.selectionEnd = Math.max(target.value.length - fromEnd, 0);
    left.delete(target);
  }
  refresh();
  // The single line moves on by itself, unless the number or the code could be longer.
  const isFull = () => FIELDS[target.name].format(`${target.value}0`, context()) === target.value;
  if (BUILD.type === "card" && !problemOf(target) && isFull()) {
    shownInputs()[shownInputs().indexOf(target) + 1]?.focus();
  }
});

document.addEventListener("focusout", ({ target }) => {
  if (target.value) left.add(target);
  refresh();
});

document.addEventListener("keydown", ({ key, isComposing }) => {
  if (key === "Enter" && !isComposing) tell("enter");
  if (key === "Escape") tell("escape");
});

addEventListener("focus", () => tell("focus"));
addEventListener("blur", () => tell("blur"));

configure(JSON.parse(decodeURIComponent(location.hash.slice(1)) || "{}"));
new ResizeObserver(reportHeight).observe(document.body);
tell("loaded");

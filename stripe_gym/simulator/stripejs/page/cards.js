// Tokens and PaymentMethods. An Element's frame makes them, so the card stays in it.

const BILLING_FIELDS = words(`
  name email phone address.line1 address.line2 address.city address.state address.country address.postalCode`);

function cardElement(identity, method, handle) {
  const element = elementsByHandle.get(handle);
  if (!element || element.type === "payment") {
    throw invalidValue(method, "card", "a `card` or `cardNumber` Element", handle);
  }
  checkSameStripe(identity, element.group);
  return element;
}

function groupOf(identity, method, handle) {
  const group = groupsByHandle.get(handle);
  if (!group) throw invalidValue(method, "elements", "an Elements instance", handle);
  checkSameStripe(identity, group);
  return group;
}

function checkSameStripe(identity, group) {
  if (group.identity !== identity) {
    throw new IntegrationError("Please use the same instance of `Stripe` you used to create this Element.");
  }
}

function checkSubmitted(group, method) {
  if (group.isSubmitted) return;
  throw new IntegrationError(
    `elements.submit() must be called before ${method}. Call elements.submit() as soon as your ` +
      "customer presses pay, prior to any asynchronous work.",
  );
}

async function createToken(identity, source, data = {}) {
  if (["account", "bank_account", "cvc_update", "person", "pii"].includes(source)) {
    throw notModelled(`tokens of type ${source}`);
  }
  if (!elementsByHandle.has(source)) {
    throw new IntegrationError("You must provide a Stripe Element or a valid token type to create a Token.");
  }
  const element = cardElement(identity, "stripe.createToken()", source);
  return resultAs("token", await element.ask("createToken", data));
}

async function createPaymentMethod(identity, given, oldElement, oldData) {
  const method = "stripe.createPaymentMethod()";
  // The first form was (type, element, data).
  const data = typeof given === "string" ? { type: given, card: oldElement, ...oldData } : given;
  if (!isObject(data)) throw invalidValue(method, "data", "an object", data);
  let made;
  if (data.elements) {
    const group = groupOf(identity, method, data.elements);
    const element = group.find("payment") ?? group.find("card") ?? group.find("cardNumber");
    if (group.find("payment")) checkSubmitted(group, method);
    made = methodFromElement(element, method, data.params, "params");
  } else if (data.element) {
    made = methodFromElement(cardElement(identity, method, data.element), method, data.params, "params");
  } else if (data.type === "card") {
    made = methodFromCard(identity, method, data);
  } else if (typeof data.type === "string") {
    throw notModelled(`${method} for the type ${data.type}`);
  } else {
    throw invalidValue(method, "type", "a string", data.type);
  }
  return resultAs("paymentMethod", await made);
}

// `card` is an Element or `{token}`.
function methodFromCard(identity, method, { card, ...params }) {
  if (typeof card?.token === "string") {
    return callApi(identity, "POST", "payment_methods", { ...params, type: "card", card: { token: card.token } });
  }
  return cardElement(identity, method, card).ask("createPaymentMethod", params);
}

// `place` is where the caller's `params` are in its arguments.
function methodFromElement(element, method, params, place) {
  if (!element?.isMounted) {
    throw new IntegrationError(`Invalid value for ${method}: elements should have a mounted Payment Element.`);
  }
  for (const field of BILLING_FIELDS) {
    const steps = field.split(".");
    const setting = steps.reduce((at, step) => (isObject(at) ? at[step] : at), element.options.fields?.billingDetails);
    const path = field.replace("postalCode", "postal_code");
    const value = path.split(".").reduce((at, step) => at?.[step], params?.billing_details);
    if (setting === "never" && value === undefined && field !== "address.line2") {
      throw new IntegrationError(
        `You specified "never" for fields.billing_details.${path} when creating the payment Element, ` +
          `but did not pass ${place}.billing_details.${path} when calling ${method}.`,
      );
    }
  }
  return element.ask("createPaymentMethod", params);
}

// What `stripe.elements()` returns: a group of Elements, for an intent or for one yet to be made.

const GROUP_OPTIONS = {
  ...typed("string", "clientSecret mode currency locale loader paymentMethodCreation syncAddressCheckbox"),
  ...typed("string", "captureMethod capture_method setupFutureUsage setup_future_usage onBehalfOf on_behalf_of"),
  ...typed("object", "appearance fonts paymentMethodOptions payment_method_options"),
  ...typed("object", "allowedPaymentMethodTypes excludedPaymentMethodTypes paymentMethodTypes payment_method_types"),
  amount: "number",
};
const UNMODELLED_GROUP_OPTIONS = words(`
  customerOptions customerSessionClientSecret customPaymentMethods externalPaymentMethodTypes
  paymentMethodConfiguration payment_method_configuration`);
const UNMODELLED_ELEMENTS = words(`
  address auBankAccount contactDetails currencySelector epsBank expressCheckout fpxBank iban
  idealBank issuingAddToWalletButton issuingCardCopyButton issuingCardCvcDisplay
  issuingCardExpiryDisplay issuingCardNumberDisplay issuingCardPinDisplay linkAuthentication
  linkSignup p24Bank paymentForm paymentMethodMessaging paymentRequestButton postalCode
  shippingAddress taxId terms`);
const FINISHED_STATUSES = ["succeeded", "canceled", "processing", "requires_capture"];

const groupsByHandle = new WeakMap();
let groupsMade = 0;

class ElementGroup {
  #elements = [];
  id = ++groupsMade;
  isSubmitted = false;

  constructor(identity, options) {
    this.identity = identity;
    this.options = checkedGroupOptions("elements()", options);
    this.handle = {
      create: (type, options = {}) => this.#create(type, options).handle,
      // React passes its component, which knows its type.
      getElement: (type) => this.find(type?.__elementType ?? type)?.handle ?? null,
      update: (changes) => this.#update(changes),
      submit: () => this.#submit(),
      fetchUpdates: async () => {
        const error = await this.loadError();
        return error ? { error } : {};
      },
    };
    groupsByHandle.set(this.handle, this);
  }

  find(type) {
    return this.#elements.find((element) => element.type === type && !element.isDestroyed);
  }

  // Why the Payment Element cannot be shown, if it cannot.
  async loadError() {
    const { clientSecret, allowedPaymentMethodTypes, excludedPaymentMethodTypes } = this.options;
    let types = allowedPaymentMethodTypes ?? this.options.paymentMethodTypes ?? ["card"];
    if (clientSecret) {
      const intent = await new Intent(this.identity, "elements()", clientSecret).retrieve();
      if (intent.error) return intent.error;
      if (since("clover") && FINISHED_STATUSES.includes(intent.status)) {
        return requestError(`This intent has a status of ${intent.status}, and cannot be used to initialize Elements.`);
      }
      types = intent.payment_method_types;
    }
    const hasCards = types.includes("card") && !excludedPaymentMethodTypes?.includes("card");
    return hasCards ? null : requestError(notModelled("the Payment Element without cards").message);
  }

  // In deferred mode, where the server's intent contradicts what the customer was shown.
  mismatch(intent) {
    const { mode, currency, ...options } = this.options;
    if (mode !== "payment") return null;
    const isManual = (method) => (method === "manual" ? "manual" : "automatic");
    const compared = {
      currency: [currency, intent.currency],
      setup_future_usage: [options.setupFutureUsage ?? options.setup_future_usage ?? null, intent.setup_future_usage],
      capture_method: [options.captureMethod ?? options.capture_method, intent.capture_method].map(isManual),
    };
    for (const [name, [provided, expected]] of Object.entries(compared)) {
      if (provided !== expected) {
        return requestError(`The provided ${name} (${provided}) does not match the intent's ${name} (${expected}).`);
      }
    }
    return null;
  }

  #create(type, options) {
    if (UNMODELLED_ELEMENTS.includes(type)) throw notModelled(`the ${type} Element`);
    if (!Object.hasOwn(ELEMENT_TYPES, type)) {
      const known = Object.keys(ELEMENT_TYPES).join(", ");
      throw new IntegrationError(`A valid Element name must be provided, such as ${known}; you passed: ${type}.`);
    }
    if (this.find(type)) throw new IntegrationError(`Can only create one Element of type ${type}.`);
    const split = ["cardNumber", "cardExpiry", "cardCvc"];
    const rival = (type === "card" ? split : split.includes(type) ? ["card"] : []).find((each) => this.find(each));
    if (rival) {
      throw new IntegrationError(
        `Cannot create an Element of type ${type} after an Element of type ${rival} has already been created.`,
      );
    }
    if (type === "payment" && !this.options.clientSecret && !this.options.mode) {
      throw new IntegrationError(
        "In order to create a payment element, you must pass a clientSecret or mode when creating the Elements group.",
      );
    }
    const element = new StripeElement(this, type, options);
    this.#elements = [...this.#elements.filter((each) => !each.isDestroyed), element];
    return element;
  }

  #update(changes) {
    const { clientSecret, ...allowed } = changes ?? {};
    if (clientSecret) console.warn("elements.update() cannot change clientSecret. Create a new group of Elements.");
    this.options = checkedGroupOptions("elements.update()", { ...this.options, ...allowed });
    for (const element of this.#elements) element.configure();
    return since("dahlia") ? Promise.resolve() : undefined;
  }

  async #submit() {
    const element = ["payment", "card", "cardNumber"].map((type) => this.find(type)).find((each) => each?.isMounted);
    if (!element) throw new IntegrationError("elements.submit() needs a mounted Element.");
    this.isSubmitted = true;
    const { error } = await element.ask("validate");
    return error ? { error } : { selectedPaymentMethod: "card" };
  }
}

const requestError = (message) => ({ type: "invalid_request_error", message });

function checkedGroupOptions(method, options) {
  refuseUnmodelled(method, options, UNMODELLED_GROUP_OPTIONS);
  checkOptions(method, options, GROUP_OPTIONS);
  const { clientSecret, mode, amount, currency } = options;
  if (since("endive") && (options.paymentMethodTypes || options.payment_method_types)) {
    throw new IntegrationError(
      `${method} no longer takes paymentMethodTypes. Use allowedPaymentMethodTypes or excludedPaymentMethodTypes.`,
    );
  }
  if (clientSecret !== undefined) idInSecret(method, clientSecret, ["pi", "seti"]);
  if (mode === undefined) return { ...options };
  if (clientSecret) throw new IntegrationError(`${method} takes either clientSecret or mode, but not both.`);
  if (!["payment", "setup", "subscription"].includes(mode)) {
    throw invalidValue(method, "mode", "one of payment, setup and subscription", mode);
  }
  if (mode !== "setup" && !/^[a-z]{3}$/.test(currency ?? "")) {
    throw invalidValue(method, "currency", "a lowercase currency code", currency);
  }
  if (mode !== "setup" && !(Number.isInteger(amount) && amount >= (mode === "payment" ? 1 : 0))) {
    throw invalidValue(method, "amount", "a positive amount in the currency's subunit", amount);
  }
  return { ...options };
}

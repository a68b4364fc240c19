// One Element: a frame that holds the card, and the events and classes that follow it.

const CARD_OPTIONS = { classes: "object", style: "object", disabled: "boolean" };
const ICON_OPTIONS = { iconStyle: "string", disableLink: "boolean", preferredNetwork: "object" };
const SPLIT_OPTIONS = { ...CARD_OPTIONS, placeholder: "string" };
const ELEMENT_TYPES = {
  card: {
    title: "card payment",
    options: { ...CARD_OPTIONS, ...ICON_OPTIONS, value: "object", hidePostalCode: "boolean", hideIcon: "boolean" },
  },
  cardNumber: { title: "card number", options: { ...SPLIT_OPTIONS, ...ICON_OPTIONS, showIcon: "boolean" } },
  cardExpiry: { title: "expiration date", options: SPLIT_OPTIONS },
  cardCvc: { title: "CVC", options: SPLIT_OPTIONS },
  payment: {
    title: "payment",
    options: {
      ...typed("object", "applePay business defaultValues fields paymentMethodOrder terms walletOptions wallets"),
      layout: "any",
      readOnly: "boolean",
    },
  },
};
const STATE_CLASSES = {
  base: "StripeElement",
  complete: "StripeElement--complete",
  empty: "StripeElement--empty",
  focus: "StripeElement--focus",
  invalid: "StripeElement--invalid",
};

const notMounted = () =>
  new IntegrationError(
    "We could not retrieve data from the specified Element. Please make sure the Element you " +
      "are attempting to use is still mounted.",
  );

// The inner side of each object that `elements.create` has handed out.
const elementsByHandle = new WeakMap();

class StripeElement {
  #frame = null;
  #container = null;
  #outbox = null; // Messages that wait for the frame to load. Null once it has.
  #loading = null;
  #listeners = [];
  #replies = new Map();
  #questions = 0;
  #classes = [];
  #state = {};
  isDestroyed = false;

  constructor(group, type, options) {
    Object.assign(this, { group, type, options: {} });
    this.#setOptions("create()", options);
    const actions = {
      mount: (target) => this.#mount(target),
      unmount: () => this.#unmount(),
      destroy: () => this.#destroy(),
      update: (changes) => this.#update(changes),
      on: (name, handler) => this.#listen(name, handler, false),
      once: (name, handler) => this.#listen(name, handler, true),
      addEventListener: (name, handler) => this.#listen(name, handler, false),
      focus: () => this.#focus(),
      blur: () => this.#send({ action: "blur" }),
      clear: () => this.#send({ action: "clear" }),
      ...(type === "payment" && { collapse() {} }), // A lone payment method stays open.
    };
    const off = (name, handler) => this.#forget(name, handler);
    this.handle = { off, removeEventListener: off };
    for (const [name, action] of Object.entries(actions)) {
      this.handle[name] = (...given) => {
        if (this.isDestroyed) {
          throw new IntegrationError("This Element has already been destroyed. Please create a new one.");
        }
        action(...given);
        return this.handle;
      };
    }
    elementsByHandle.set(this.handle, this);
  }

  get isMounted() {
    return Boolean(this.#frame?.node.isConnected);
  }

  // Resolves with the frame's answer: `{error}`, or what it made of the card.
  ask(action, params) {
    if (!this.isMounted) throw notMounted();
    const id = ++this.#questions;
    this.#send({ action, id, params, identity: this.group.identity });
    return new Promise((resolve, reject) => this.#replies.set(id, { resolve, reject }));
  }

  configure() {
    this.#send({ action: "configure", settings: this.#settings() });
  }

  #settings() {
    return { group: this.group.id, appearance: this.group.options.appearance, ...this.options };
  }

  #setOptions(method, options) {
    checkOptions(method, options, ELEMENT_TYPES[this.type].options);
    if (JSON.stringify(options.fields ?? {}).includes('"always"')) {
      throw notModelled("the value 'always' in the Payment Element's fields");
    }
    const style = { ...this.options.style, ...options.style };
    this.options = { ...this.options, ...options, style };
  }

  #update(options) {
    this.#setOptions("update()", options);
    this.#showState({});
    this.configure();
  }

  #mount(target) {
    if (this.isMounted) {
      throw new IntegrationError(
        "This Element is already mounted. Use `unmount()` to unmount the Element before re-mounting.",
      );
    }
    const container = mountPoint(target);
    this.#unmount();
    const settings = encodeURIComponent(JSON.stringify(this.#settings()));
    const url = `${OWN_ORIGIN}/v3/elements-inner-${this.type}.html#${settings}`;
    const title = `Secure ${ELEMENT_TYPES[this.type].title} input frame`;
    const style = { height: this.type === "payment" ? "230px" : "1.2em", "color-scheme": "light" };
    this.#frame = new Frame(url, title, style, (message) => this.#receive(message));
    this.#container = container;
    this.#outbox = [];
    this.#loading = this.type === "payment" ? this.group.loadError() : null;
    container.replaceChildren(this.#frame.node);
    document.addEventListener("click", this.#focusFromLabel);
    this.#showState({ base: true, empty: true, complete: false, focus: false, invalid: false });
  }

  #unmount() {
    this.#frame?.remove();
    this.#container?.classList.remove(...this.#classes);
    this.#frame = this.#container = this.#outbox = null;
    document.removeEventListener("click", this.#focusFromLabel);
    for (const { reject } of this.#replies.values()) reject(notMounted());
    this.#replies.clear();
  }

  #destroy() {
    this.#unmount();
    this.isDestroyed = true;
  }

  #focus() {
    this.#frame?.node.focus();
    this.#send({ action: "focus" });
  }

  #focusFromLabel = ({ target }) => {
    const label = target.closest?.("label");
    if (!label || label.control) return;
    if (label.htmlFor ? label.htmlFor === this.#container.id : label.contains(this.#container)) this.#focus();
  };

  #send(message) {
    // A copy as JSON drops what cannot be posted, such as a function or a framework's proxy.
    const plain = JSON.parse(JSON.stringify(message));
    if (this.#outbox) this.#outbox.push(plain);
    else this.#frame?.send(plain);
  }

  #receive({ type, id, answer, event }) {
    if (type === "loaded") {
      this.#onLoaded();
    } else if (type === "answer") {
      this.#replies.get(id)?.resolve(answer);
      this.#replies.delete(id);
    } else if (type === "enter") {
      submitForm(this.#container.closest("form"));
    } else {
      if (type === "change") this.#showState({ ...event, invalid: Boolean(event.error) });
      if (type === "focus" || type === "blur") this.#showState({ focus: type === "focus" });
      this.#emit(type, event);
    }
  }

  async #onLoaded() {
    if (!this.#outbox) return this.configure(); // A frame whose container is moved loads again.
    const [frame, waiting] = [this.#frame, this.#outbox];
    this.#outbox = null;
    for (const message of waiting) frame.send(message);
    if (this.type === "payment") this.#emit("loaderstart");
    const error = await this.#loading;
    if (frame !== this.#frame) return;
    if (!error) return this.#emit("ready");
    this.#unmount();
    if (!this.#listeners.some(({ name }) => name === "loaderror")) {
      console.error(`Unhandled payment Element loaderror: ${error.message}`);
    }
    this.#emit("loaderror", { error });
  }

  #showState(changes) {
    this.#state = { ...this.#state, ...changes };
    this.#container?.classList.remove(...this.#classes);
    this.#classes = Object.keys(STATE_CLASSES)
      .filter((state) => this.#state[state])
      .flatMap((state) => (this.options.classes?.[state] ?? STATE_CLASSES[state]).match(/\S+/g) ?? []);
    this.#container?.classList.add(...this.#classes);
  }

  #listen(name, handler, isOnce) {
    if (typeof handler !== "function") throw invalidValue("on()", "handler", "a function", handler);
    this.#listeners.push({ name, handler, isOnce });
  }

  #forget(name, handler) {
    const isIt = (each) => each.name === name && (!handler || each.handler === handler);
    this.#listeners = this.#listeners.filter((each) => !isIt(each));
    return this.handle;
  }

  #emit(name, event) {
    const listeners = this.#listeners.filter((each) => each.name === name);
    this.#listeners = this.#listeners.filter((each) => each.name !== name || !each.isOnce);
    for (const { handler } of listeners) handler({ elementType: this.type, ...event });
  }
}

// As Enter in one of the form's own inputs would.
function submitForm(form) {
  const button = [...(form?.elements ?? [])].find((control) => control.type === "submit");
  if (button) button.click();
  else form?.requestSubmit();
}

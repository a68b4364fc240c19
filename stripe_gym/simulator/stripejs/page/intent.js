// A PaymentIntent or a SetupIntent, known by its client secret, and its 3-D Secure challenge.

const INTENT_KINDS = {
  pi: { object: "payment_intent", result: "paymentIntent", lastError: "last_payment_error" },
  seti: { object: "setup_intent", result: "setupIntent", lastError: "last_setup_error" },
};

class Intent {
  constructor(identity, method, secret, prefixes = ["pi", "seti"]) {
    const id = idInSecret(method, secret, prefixes);
    const prefix = id.split("_")[0];
    Object.assign(this, { identity, id, secret, name: SECRET_OWNERS[prefix], ...INTENT_KINDS[prefix] });
  }

  retrieve(expand) {
    return callApi(this.identity, "GET", `${this.object}s/${this.id}`, { client_secret: this.secret, expand });
  }

  async confirm(params, handlesActions) {
    const form = { ...params, use_stripe_sdk: handlesActions || undefined, client_secret: this.secret };
    const intent = await callApi(this.identity, "POST", `${this.object}s/${this.id}/confirm`, form);
    return handlesActions && intent.status === "requires_action" ? this.authenticate(params.expand) : intent;
  }

  async authenticate(expand) {
    await showChallenge(`${originOf("hooks")}/3d_secure_2/hosted?${new URLSearchParams(this.#names())}&modal`);
    const intent = await this.retrieve(expand);
    const error = intent[this.lastError];
    return error ? { error: { ...error, [this.object]: intent } } : intent;
  }

  returnTo(address) {
    const url = new URL(address);
    const outcome = new URLSearchParams({ ...this.#names(), redirect_status: "succeeded" });
    url.search += `${url.search ? "&" : ""}${outcome}`;
    return leaveFor(url);
  }

  #names() {
    return { [this.object]: this.id, [`${this.object}_client_secret`]: this.secret };
  }
}

// Resolves once the customer has answered.
function showChallenge(url) {
  return new Promise((resolve) => {
    const dialog = document.createElement("dialog");
    const frame = new Frame(url, "3-D Secure challenge", { height: "400px" }, () => {
      frame.remove();
      dialog.remove();
      resolve();
    });
    frame.node.name = "stripe-challenge-frame";
    forceStyle(dialog, {
      position: "fixed",
      inset: "0",
      width: "min(500px, 94vw)",
      margin: "auto",
      padding: "0",
      border: "0",
      "border-radius": "8px",
      "box-shadow": "0 0 0 100vmax rgb(0 0 0 / 45%)",
    });
    // Escape must not leave the payment waiting for an answer that can no longer be given.
    dialog.addEventListener("close", () => dialog.isConnected && dialog.showModal());
    dialog.append(frame.node);
    document.body.append(dialog);
    dialog.showModal();
  });
}

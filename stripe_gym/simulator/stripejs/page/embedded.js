// Embedded Checkout. The frame does the paying; this mounts it, and leaves when it says so.

const EMBEDDED_OPTIONS = {
  clientSecret: "string",
  fetchClientSecret: "function",
  onComplete: "function",
};
const UNMODELLED_EMBEDDED_OPTIONS = ["onShippingDetailsChange", "onLineItemsChange", "onAnalyticsEvent"];

let hasEmbeddedCheckout = false;

async function createEmbeddedCheckout(identity, method, options) {
  refuseUnmodelled(method, options, UNMODELLED_EMBEDDED_OPTIONS);
  checkOptions(method, options, EMBEDDED_OPTIONS);
  if (Boolean(options.clientSecret) === Boolean(options.fetchClientSecret)) {
    throw new IntegrationError(
      `${method} needs one of fetchClientSecret and clientSecret, but not both.`,
    );
  }
  if (hasEmbeddedCheckout) {
    throw new IntegrationError("You cannot have multiple Embedded Checkout objects.");
  }
  hasEmbeddedCheckout = true;
  try {
    const secret = options.clientSecret || (await fetchedSecret(options.fetchClientSecret));
    const sessionId = idInSecret(method, secret, ["cs"]);
    const query = new URLSearchParams({ client_secret: secret, ...identity });
    return embeddedCheckout(`${originOf("checkout")}/c/embedded/${sessionId}?${query}`, options);
  } catch (error) {
    hasEmbeddedCheckout = false;
    throw error;
  }
}

async function fetchedSecret(fetchClientSecret) {
  let secret;
  try {
    secret = await fetchClientSecret();
  } catch (error) {
    throw new IntegrationError(`fetchClientSecret failed with error "${error?.message ?? error}"`);
  }
  if (typeof secret === "string") return secret;
  throw new IntegrationError(
    "fetchClientSecret should always resolve with a client secret as a string. The function " +
      `that was provided resolved with a value type of ${typeof secret}.`,
  );
}

function embeddedCheckout(url, { onComplete }) {
  let frame = null;
  let isDestroyed = false;

  function onMessage(message) {
    if (message.type === "error") console.error(`Embedded Checkout did not load. ${message.message}`);
    if (message.type !== "complete") return;
    if (message.url) location.assign(message.url);
    else onComplete?.();
  }

  function unmount() {
    if (isDestroyed) {
      throw new IntegrationError("This Embedded Checkout has been destroyed. Create a new one.");
    }
    frame?.remove();
    frame = null;
  }

  return {
    mount(target) {
      if (frame?.node.isConnected) {
        throw new IntegrationError(
          "This Embedded Checkout is already mounted. Call unmount() before you mount it again.",
        );
      }
      unmount();
      const node = mountPoint(target);
      frame = new Frame(url, "Embedded checkout", { height: "640px" }, onMessage);
      frame.node.name = "embedded-checkout";
      node.replaceChildren(frame.node);
    },
    unmount,
    destroy() {
      if (isDestroyed) return;
      unmount();
      isDestroyed = true;
      hasEmbeddedCheckout = false;
    },
  };
}

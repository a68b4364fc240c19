// window.Stripe, and the methods of each release.

function checkKey(key) {
  if (key === undefined) {
    throw new IntegrationError("Missing value for Stripe(): apiKey should be a string.");
  }
  if (typeof key !== "string") throw invalidValue("Stripe()", "apiKey", "a string", key);
  if (key.trim() === "") {
    throw new IntegrationError("Please call Stripe() with your publishable key. You used an empty string.");
  }
  if (/^\s*[sr]k_/.test(key)) {
    throw new IntegrationError(
      "You should not use your secret key with Stripe.js. Please pass a publishable key instead.",
    );
  }
}

function Stripe(key, options = {}) {
  checkKey(key);
  const client = { identity: { key: key.trim() } };
  const stripe = { _registerWrapper() {}, registerAppInfo() {} };
  for (const name of ["createEmbeddedCheckoutPage", "initEmbeddedCheckout"]) {
    stripe[name] = (options) => createEmbeddedCheckout(client, `${name}()`, options);
  }
  if (since("dahlia")) {
    stripe.initEmbeddedCheckout = () => {
      throw new IntegrationError("stripe.initEmbeddedCheckout() has been removed. Please use stripe.createEmbeddedCheckoutPage() instead.");
    };
  }
  for (const name of ["elements", "createToken", "createPaymentMethod", "confirmCardPayment"]) {
    stripe[name] = () => {
      throw notModelled(`stripe.${name}()`);
    };
  }
  return stripe;
}

Stripe.version = BUILD.release === "v3" ? 3 : BUILD.release;
window.Stripe ??= Stripe;

// Calls to the API, from the merchant's page and from our frames.

const OWN_ORIGIN = new URL(document.currentScript?.src || location.href).origin;

// A standalone simulator has one address for all of Stripe's hosts.
const originOf = (host) => OWN_ORIGIN.replace("//js.stripe.com", `//${host}.stripe.com`);

const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

function formPairs(value, name) {
  if (value === undefined) return [];
  if (typeof value !== "object" || value === null) return [[name, value ?? ""]];
  return Object.entries(value).flatMap(([key, inner]) => formPairs(inner, name ? `${name}[${key}]` : key));
}

// Resolves with the API's object, or with `{error}`. `identity` has the key, version and account.
async function callApi(identity, method, path, params) {
  const form = new URLSearchParams(formPairs({ ...params, ...identity }));
  const url = `${originOf("api")}/v1/${path}`;
  try {
    const sent = method === "GET" ? fetch(`${url}?${form}`) : fetch(url, { method, body: form });
    return await (await sent).json();
  } catch {
    const message = "We are experiencing connection issues. Please check your connection and try again.";
    return { error: { type: "api_connection_error", message } };
  }
}

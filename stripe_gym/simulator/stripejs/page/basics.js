// Addresses, releases and the errors that a developer gets. BUILD comes from assets.py.

const OWN_ORIGIN = new URL(document.currentScript?.src || "https://js.stripe.com").origin;

// A standalone simulator has one address for all of Stripe's hosts.
const originOf = (host) => OWN_ORIGIN.replace("//js.stripe.com", `//${host}.stripe.com`);

const since = (release) => BUILD.releases.indexOf(BUILD.release) >= BUILD.releases.indexOf(release);

class IntegrationError extends Error {
  name = "IntegrationError";
}

const notModelled = (what) =>
  new IntegrationError(`Stripe has ${what}, but this simulator does not model it.`);

const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

function invalidValue(method, name, wanted, value) {
  const shown = typeof value === "string" ? value || "''" : value === null ? "null" : typeof value;
  return new IntegrationError(
    `Invalid value for ${method}: ${name} should be ${wanted}. You specified: ${shown}.`,
  );
}

// `types` gives the `typeof` of each known option. As in Stripe.js, others only get a warning.
function checkOptions(method, options, types) {
  if (!isObject(options)) throw invalidValue(method, "options", "an object", options);
  for (const [name, value] of Object.entries(options)) {
    if (!Object.hasOwn(types, name)) {
      console.warn(`Unrecognized ${method} parameter: ${name} is not a recognized parameter.`);
    } else if (value !== undefined && value !== null && typeof value !== types[name]) {
      throw invalidValue(method, name, `${types[name] === "object" ? "an" : "a"} ${types[name]}`, value);
    }
  }
}

const SECRET_OWNERS = { pi: "PaymentIntent", seti: "SetupIntent", cs: "Checkout Session" };

// The id in a client secret, which must begin with one of `prefixes`.
function idInSecret(method, secret, prefixes) {
  const match = typeof secret === "string" && secret.match(/^(([a-z]+)_\w+?)_secret_\S+$/);
  if (!match || !Object.hasOwn(SECRET_OWNERS, match[2])) {
    const form = "a client secret of the form ${id}_secret_${secret}";
    throw invalidValue(method, "clientSecret", form, secret);
  }
  if (!prefixes.includes(match[2])) {
    const wanted = prefixes.map((prefix) => SECRET_OWNERS[prefix]).join(" or ");
    const given = `a ${SECRET_OWNERS[match[2]]} client secret`;
    throw invalidValue(method, "clientSecret", `a ${wanted} client secret`, given);
  }
  return match[1];
}

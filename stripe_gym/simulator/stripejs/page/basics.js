// Releases, and the errors that a developer gets. BUILD comes from assets.py.

const since = (release) => BUILD.releases.indexOf(BUILD.release) >= BUILD.releases.indexOf(release);

const words = (text) => text.trim().split(/\s+/);

const typed = (type, names) => Object.fromEntries(words(names).map((name) => [name, type]));

class IntegrationError extends Error {
  name = "IntegrationError";
}

const notModelled = (what) =>
  new IntegrationError(`Stripe has ${what}, but this simulator does not model it.`);

function invalidValue(method, name, wanted, value) {
  const shown = value && ["object", "function"].includes(typeof value) ? typeof value : value === "" ? "''" : String(value);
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
    } else if (value !== undefined && value !== null && ![typeof value, "any"].includes(types[name])) {
      throw invalidValue(method, name, `${types[name] === "object" ? "an" : "a"} ${types[name]}`, value);
    }
  }
}

function refuseUnmodelled(method, options, names) {
  const name = names.find((each) => options?.[each]);
  if (name) throw notModelled(`the ${method} option ${name}`);
}

// `{[name]: answer}`, or the answer itself if it is an `{error}`.
const resultAs = (name, answer) => (answer.error ? { error: answer.error } : { [name]: answer });

// The promise of a call that leaves the page never settles.
function leaveFor(url) {
  location.assign(url);
  return new Promise(() => {});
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

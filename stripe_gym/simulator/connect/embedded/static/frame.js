// Runs in a component's frame. It sends each form to the server and shows the HTML that returns.

const root = document.getElementById("root");
const component = location.pathname.split("/").pop();

let given = {}; // The last message from the platform's page.
let looks = { variables: {}, overlays: "dialog" };
let filters = {};
let form = {}; // What to show, and until the server has answered, what to do.
let shownToken = null;
let error = null;
let latest = 0;
let isWaiting = false;

window.mounted = () => ({
  ...looks,
  component,
  error,
  token: shownToken,
  locale: typeof given.locale === "string" ? given.locale : null,
});

function tell(message) {
  parent.postMessage({ ...message, height: Math.ceil(document.body.offsetHeight) }, "*");
}

function fail({ type, message }) {
  error = { type: String(type), message: String(message) };
  shownToken = null;
  const text = Object.assign(document.createElement("p"), {
    className: "message danger",
    role: "alert",
    textContent: `Something went wrong. ${error.message}`,
  });
  root.replaceChildren(text);
  tell({ error });
}

// Stripe's bracketed encoding, without the empty values. Dates arrive as JSON writes them.
function* fields(name, value) {
  if (value === null || value === "") return;
  if (typeof value === "object") {
    for (const key in value) yield* fields(name ? `${name}[${key}]` : key, value[key]);
  } else if (name.startsWith("defaultFilters[date]")) {
    yield [name, Math.floor(new Date(value) / 1000)];
  } else {
    yield [name, value];
  }
}

async function ask({ key, token }) {
  const sent = { key, token, component, form, defaultFilters: filters };
  const body = new URLSearchParams([...fields("", sent)]);
  try {
    return await (await fetch("../view", { method: "POST", body })).json();
  } catch {
    return { error: { type: "api_connection_error", message: "Could not reach Stripe." } };
  }
}

async function load() {
  const turn = ++latest;
  const { session } = given;
  isWaiting = true;
  const asked = session.error ? session : ask(session);
  const sent = form;
  form = { ...form, action: "" }; // Showing it again must not do it again.
  const answer = await asked;
  if (turn !== latest) return;
  if (answer.expired && !session.error) {
    form = sent;
    return tell({ expired: session.token });
  }
  isWaiting = false;
  if (answer.error) return fail(answer.error);
  [error, shownToken] = [null, session.token];
  root.innerHTML = answer.html;
  tell({});
}

addEventListener("message", ({ source, data }) => {
  if (source !== parent || typeof data !== "string") return;
  const before = given;
  given = JSON.parse(data);
  const changed = (name) => JSON.stringify(before[name]) !== JSON.stringify(given[name]);
  if (changed("appearance") || changed("inheritedFont")) {
    looks = applyAppearance(given.appearance, given.inheritedFont);
  }
  if (changed("locale") && !/^en\b/.test(given.locale)) {
    console.warn("Stripe translates its components, but this simulator does not model it.");
  }
  document.body.classList.toggle("shows-ids", given.displayOptions?.showObjectIds === true);
  if (changed("filters")) [filters, form] = [given.filters, {}];
  if (changed("session") || changed("filters")) load();
  else tell({});
});

addEventListener("submit", (event) => {
  event.preventDefault();
  if (isWaiting) return;
  form = Object.fromEntries(new FormData(event.target));
  if (event.submitter?.name) form[event.submitter.name] = event.submitter.value;
  load();
});

function filterBy(chosen) {
  [filters, form] = [chosen, {}];
  load();
}

addEventListener("change", ({ target }) => {
  if (target.matches("[data-status-filter]")) {
    filterBy({ ...filters, status: target.value ? [target.value] : [] });
  }
});

addEventListener("click", ({ target }) => {
  if (target.matches("[data-clear-filters]")) filterBy({});
  else if (target.matches("td, td > span")) target.closest("tr").querySelector("button")?.click();
});

new ResizeObserver(() => tell({})).observe(document.body);

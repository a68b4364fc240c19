// The releases on this machine. Each has its dependencies beside it, where Node finds them once
// it has followed the link in a project's node_modules.
const fs = require("node:fs");
const path = require("node:path");

const NPM = "/opt/node/lib/node_modules/npm";
const STORE = "/opt/npm";
const TASKS_OWN = "/opt/packages";
// The whole of semver has over twice as many files to load.
const part = (name) => require(`${NPM}/node_modules/semver/${name}`);
const semver = {
  maxSatisfying: part("ranges/max-satisfying"),
  satisfies: part("functions/satisfies"),
  sort: part("functions/sort"),
  subset: part("ranges/subset"),
  valid: part("functions/valid"),
  validRange: part("ranges/valid"),
};

class Refusal extends Error {}

const within = (scope) => fs.readdirSync(path.join(STORE, scope)).map((each) => `${scope}/${each}`);
const offer = fs.existsSync(`${TASKS_OWN}/npm.json`) ? require(`${TASKS_OWN}/npm.json`) : {};
const DECLARED = new Map(Object.entries(offer.declared ?? {}));
const USUAL = fs
  .readdirSync(STORE)
  .flatMap((name) => (name.startsWith("@") ? within(name) : name))
  .filter((name) => !offer.withdrawn?.includes(name));

const names = () => [...new Set([...USUAL, ...DECLARED.keys()])].sort();
const home = (name, version) =>
  DECLARED.get(name) === version ? TASKS_OWN : path.join(STORE, name, version);
const folder = (name, version) => path.join(home(name, version), "node_modules", name);
const manifest = (name, version) => require(path.join(folder(name, version), "package.json"));

function versions(name) {
  const found = new Set(USUAL.includes(name) ? fs.readdirSync(path.join(STORE, name)) : []);
  if (DECLARED.has(name)) found.add(DECLARED.get(name));
  return semver.sort([...found]);
}

// Each command of a release, with its file.
function commands(name, version) {
  const { bin = {} } = manifest(name, version);
  return Object.entries(typeof bin === "string" ? { [path.basename(name)]: bin } : bin);
}

function newest(name, range) {
  return semver.maxSatisfying(versions(name), range === "latest" ? "*" : range);
}

function choose(name, range) {
  const declared = DECLARED.get(name);
  if (declared && (range === "latest" || semver.satisfies(declared, range))) return declared;
  const version = newest(name, range);
  if (version) return version;
  throw new Refusal(
    `code ${versions(name).length ? "ETARGET" : "E404"}\n` +
      `No matching version found for ${name}@${range}.\n${availability()}`,
  );
}

function availability() {
  const listing = names().map((each) => `${each} ${versions(each).join(", ")}`);
  return `This machine is offline. Available: ${listing.join("; ")}`;
}

module.exports = {
  ...{ NPM, Refusal, semver },
  ...{ availability, choose, commands, folder, names, newest, versions },
};

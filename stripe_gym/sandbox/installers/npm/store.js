// The releases on this machine. Each has its dependencies beside it, where Node finds them once
// it has followed the link in a project's node_modules.
const fs = require("node:fs");
const path = require("node:path");

const NPM = "/opt/node/lib/node_modules/npm";
const STORE = "/opt/npm";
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
const NAMES = fs.readdirSync(STORE).flatMap((name) => (name.startsWith("@") ? within(name) : name));

const names = () => NAMES.toSorted();
const folder = (name, version) => path.join(STORE, name, version, "node_modules", name);
const manifest = (name, version) => require(path.join(folder(name, version), "package.json"));

function versions(name) {
  return names().includes(name) ? semver.sort(fs.readdirSync(path.join(STORE, name))) : [];
}

function newest(name, range) {
  return semver.maxSatisfying(versions(name), range === "latest" ? "*" : range);
}

function choose(name, range) {
  const version = newest(name, range);
  if (version) return version;
  const listing = names().map((each) => `${each} ${versions(each).join(", ")}`);
  throw new Refusal(
    `code ${versions(name).length ? "ETARGET" : "E404"}\n` +
      `No matching version found for ${name}@${range}.\n` +
      `This machine is offline. Available: ${listing.join("; ")}`,
  );
}

module.exports = { NPM, Refusal, choose, folder, manifest, names, newest, semver, versions };

// The plain forms of npm's commands that change node_modules. They link, which is quick.
const fs = require("node:fs");
const store = require("./store");

const { Refusal, semver } = store;

function split(spec) {
  const at = spec.indexOf("@", 1);
  return at < 0 ? [spec, ""] : [spec.slice(0, at), spec.slice(at + 1)];
}

const fits = (version, range) => semver.satisfies(version, range === "latest" ? "*" : range);

// Makes node_modules match the manifest and `chosen`. Nothing changes unless everything can.
function reify(project, options, chosen = new Map()) {
  const omitsDev = options.production || options.omit?.includes("dev");
  const groups = omitsDev ? ["dependencies", "optionalDependencies"] : undefined;
  for (const [name, range] of project.ranges(groups)) {
    if (chosen.has(name)) continue;
    if (project.groupOf(name) === "optionalDependencies" && !store.newest(name, range)) continue;
    const current = project.installed(name);
    const keep = !options.fresh && store.versions(name).includes(current) && fits(current, range);
    chosen.set(name, keep ? current : store.choose(name, range));
  }
  const counts = { added: 0, removed: 0, changed: 0 };
  for (const name of store.names()) {
    const [before, after] = [project.installed(name), chosen.get(name)];
    if (before !== after) counts[!before ? "added" : !after ? "removed" : "changed"] += 1;
    if (!options["dry-run"]) project.place(name, after);
  }
  const done = Object.entries(counts).filter(([, count]) => count);
  const phrases = done.map(([verb, count]) => `${verb} ${count} package${count > 1 ? "s" : ""}`);
  if (!options.silent) console.log(phrases.join(", ") || "up to date");
}

const saves = (options) => !options["no-save"] && !options["dry-run"];

function install(project, specs, options) {
  if (!specs.length && !project.exists) {
    throw new Refusal(`code ENOENT\nCould not read package.json: no such file, ${project.file}`);
  }
  const chosen = new Map();
  for (const [name, asked] of specs.map(split)) {
    const range = asked || project.ranges().get(name) || "latest";
    const version = store.choose(name, range);
    const narrower = semver.validRange(range) && !semver.valid(range);
    const saved = narrower && !semver.subset(`^${version}`, range) ? range : `^${version}`;
    const group = options["save-dev"] ? "devDependencies" : project.groupOf(name);
    project.declare(name, options["save-exact"] ? version : saved, group ?? "dependencies");
    chosen.set(name, version);
  }
  reify(project, options, chosen);
  if (specs.length && saves(options)) project.save();
}

function cleanInstall(project, _, options) {
  if (!options["dry-run"]) fs.rmSync(project.modules, { recursive: true, force: true });
  install(project, [], options);
}

function update(project, names, options) {
  const ranges = [...project.ranges()].filter(([name]) => names.includes(name));
  const chosen = new Map(ranges.map(([name, range]) => [name, store.choose(name, range)]));
  reify(project, { ...options, fresh: !names.length }, chosen);
}

function uninstall(project, specs, options) {
  for (const [name] of specs.map(split)) project.forget(name);
  reify(project, options);
  if (project.exists && saves(options)) project.save();
}

module.exports = { cleanInstall, install, split, uninstall, update };

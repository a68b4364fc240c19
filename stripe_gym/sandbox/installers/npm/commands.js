// The commands that would need a registry, or that would trip over the links in node_modules.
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

function list(project, names, options) {
  const ranges = project.ranges();
  const all = new Set([...ranges.keys(), ...store.names().filter((n) => project.installed(n))]);
  const shown = [...all].sort().filter((name) => !names.length || names.includes(name));
  const lines = shown.map((name) => {
    const [version, range] = [project.installed(name), ranges.get(name)];
    if (range === undefined) return `${name}@${version} extraneous`;
    if (fits(version, range)) return `${name}@${version}`;
    process.exitCode = 1;
    if (!version) return `UNMET DEPENDENCY ${name}@${range}`;
    return `${name}@${version} invalid: "${range}" from the root project`;
  });
  if (names.length && !shown.length) process.exitCode = 1;
  const { name, version } = project.manifest;
  if (options.json) {
    const entries = shown.map((each) => [each, { version: project.installed(each) }]);
    return printJson({ version, name, dependencies: Object.fromEntries(entries) });
  }
  console.log(name ? `${name}@${version ?? ""} ${project.root}` : project.root);
  const last = lines.pop() ?? "(empty)";
  console.log([...lines.map((line) => `├── ${line}`), `└── ${last}`].join("\n"));
}

function outdated(project, names, options) {
  const rows = [...project.ranges()]
    .filter(([name]) => !names.length || names.includes(name))
    .map(([name, range]) => [
      name,
      project.installed(name) ?? "MISSING",
      store.newest(name, range) ?? "none",
      store.newest(name, "latest") ?? "none",
    ])
    .filter(([, current, , latest]) => current !== latest);
  if (rows.length) process.exitCode = 1;
  if (options.json) {
    const entries = rows.map(([name, current, wanted, latest]) => [name, { current, wanted, latest }]);
    return printJson(Object.fromEntries(entries));
  }
  if (!rows.length) return;
  rows.unshift(["Package", "Current", "Wanted", "Latest"]);
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  for (const row of rows) {
    console.log(row.map((cell, column) => cell.padEnd(widths[column])).join("  ").trimEnd());
  }
}

function view(project, [spec = project.manifest.name ?? "", ...fields], options) {
  const [name, range] = split(spec);
  const facts = {
    ...store.manifest(name, store.choose(name, range || "latest")),
    versions: store.versions(name),
    "dist-tags": { latest: store.newest(name, "latest") },
  };
  if (!fields.length) fields = ["name", "version", "description", "versions", "dependencies"];
  const values = fields.map((field) => field.split(".").reduce((at, key) => at?.[key], facts));
  const shown = values.length > 1 ? Object.fromEntries(fields.map((f, i) => [f, values[i]])) : values[0];
  if (shown === undefined) return;
  if (options.json || typeof shown !== "string") printJson(shown);
  else console.log(shown);
}

function printJson(value) {
  console.log(JSON.stringify(value, null, 2));
}

module.exports = { cleanInstall, install, list, outdated, uninstall, update, view };

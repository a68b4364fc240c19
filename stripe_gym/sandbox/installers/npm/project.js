// A package.json and its node_modules.
const fs = require("node:fs");
const path = require("node:path");
const store = require("./store");

const GROUPS = ["dependencies", "devDependencies", "optionalDependencies"];

function nearestRoot(folder) {
  if (fs.existsSync(path.join(folder, "package.json"))) return folder;
  return folder === "/" ? process.cwd() : nearestRoot(path.dirname(folder));
}

class Project {
  constructor(prefix) {
    this.root = prefix ? path.resolve(prefix) : nearestRoot(process.cwd());
    this.file = path.join(this.root, "package.json");
    this.modules = path.join(this.root, "node_modules");
    this.exists = fs.existsSync(this.file);
    this.text = this.exists ? fs.readFileSync(this.file, "utf8").trim() : "{}";
    try {
      this.manifest = { ...JSON.parse(this.text) };
    } catch (error) {
      throw new store.Refusal(`code EJSONPARSE\nInvalid package.json: ${error.message}`);
    }
  }

  // Whether it has a lock file or workspaces, or the real npm has installed in it.
  get isBeyondLinks() {
    const locks = ["package-lock.json", "npm-shrinkwrap.json", "node_modules/.package-lock.json"];
    const isLocked = locks.some((name) => fs.existsSync(path.join(this.root, name)));
    return isLocked || "workspaces" in this.manifest;
  }

  // Removes what was linked, and returns each name with its version.
  unlink() {
    const isLinked = ([name, version]) =>
      version && fs.realpathSync(path.join(this.modules, name)).startsWith("/opt/");
    const linked = store.names().map((name) => [name, this.installed(name)]).filter(isLinked);
    for (const [name] of linked) this.place(name);
    return linked;
  }

  ranges(groups = GROUPS) {
    return new Map(groups.flatMap((group) => Object.entries(this.manifest[group] ?? {})));
  }

  groupOf(name) {
    return GROUPS.find((group) => this.ranges([group]).has(name));
  }

  declare(name, range, group) {
    this.forget(name);
    const entries = [...this.ranges([group]), [name, range]];
    this.manifest[group] = Object.fromEntries(entries.sort(([a], [b]) => (a < b ? -1 : 1)));
  }

  forget(name) {
    for (const group of GROUPS) delete this.manifest[group]?.[name];
  }

  save() {
    const indent = this.text.match(/^[ \t]+/m)?.[0] ?? 2;
    fs.writeFileSync(this.file, `${JSON.stringify(this.manifest, null, indent)}\n`);
  }

  installed(name) {
    try {
      return JSON.parse(fs.readFileSync(path.join(this.modules, name, "package.json"))).version;
    } catch {
      return undefined;
    }
  }

  // Links `name` at `version`, or removes it if there is none.
  place(name, version) {
    const link = path.join(this.modules, name);
    fs.rmSync(link, { recursive: true, force: true });
    if (!version) return;
    fs.mkdirSync(path.dirname(link), { recursive: true });
    fs.symlinkSync(store.folder(name, version), link);
    for (const [command, file] of store.commands(name, version)) {
      const script = path.join(this.modules, ".bin", command);
      fs.mkdirSync(path.dirname(script), { recursive: true });
      fs.rmSync(script, { force: true });
      fs.symlinkSync(path.join("..", name, file), script);
    }
  }
}

module.exports = { Project };

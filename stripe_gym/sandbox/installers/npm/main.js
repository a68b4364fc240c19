// Chooses between linking, which is quick, and the real npm.
const { parseArgs } = require("node:util");
const commands = require("./commands");
const { Project } = require("./project");
const real = require("./real");
const { Refusal } = require("./store");

const LINKING = {
  install: ["install", "i", "in", "add"],
  cleanInstall: ["ci", "clean-install"],
  update: ["update", "up", "upgrade"],
  uninstall: ["uninstall", "un", "remove", "rm", "r"],
};
const ALSO_INSTALLING = ["dedupe", "ddp", "prune", "link", "ln", "install-test", "it", "cit"];
const REAL_ONLY = ["package-lock", "package-lock-only", "workspace", "workspaces", "install-links"];
const NOT_A_RELEASE = /^\.|[:/]|\.t(ar|gz)/; // A folder, a file, an address or an alias.
const OPTIONS = {
  "save-dev": { type: "boolean", short: "D" },
  "save-exact": { type: "boolean", short: "E" },
  "dry-run": { type: "boolean" },
  global: { type: "boolean", short: "g" },
  help: { type: "boolean", short: "h" },
  silent: { type: "boolean", short: "s" },
  prefix: { type: "string", short: "C" },
  workspace: { type: "string", short: "w" },
  omit: { type: "string", multiple: true },
  // Named so that their values are not taken for packages.
  ...Object.fromEntries(
    ["cache", "depth", "include", "loglevel", "registry"].map((name) => [name, { type: "string" }]),
  ),
};

function isPlain(project, specs, options) {
  const parts = [...specs.flatMap(commands.split), ...project.ranges().values()];
  return (
    !project.isBeyondLinks &&
    !REAL_ONLY.some((name) => options[name] && options[name] !== "false") &&
    !parts.some((part) => NOT_A_RELEASE.test(String(part).replace(/^@[^/]+\//, "")))
  );
}

function install(command, specs, options) {
  if (options.global) throw new Refusal("There are no global packages here. Leave out --global.");
  const project = new Project(options.prefix);
  if (command && isPlain(project, specs, options)) return commands[command](project, specs, options);
  // The real npm would take the links for the project's own folders, and put them in its lock file.
  const linked = project.unlink();
  process.on("exit", (status) => {
    if (!status && !options["package-lock-only"] && !options["dry-run"]) return;
    for (const [name, version] of linked) project.place(name, version);
  });
  real.hideDuration();
  real.run();
}

const { values, positionals } = parseArgs({ options: OPTIONS, strict: false });
const [word, ...words] = positionals;
const command = Object.keys(LINKING).find((name) => LINKING[name].includes(word));
if (values.help || !(command || ALSO_INSTALLING.includes(word))) {
  real.run();
} else {
  try {
    install(command, words, values);
  } catch (error) {
    console.error(error.message.replace(/^/gm, "npm error "));
    process.exitCode = 1;
  }
}

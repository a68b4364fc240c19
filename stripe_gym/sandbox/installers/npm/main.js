// An offline stand-in for npm's package commands. The real npm runs all the others.
const { parseArgs } = require("node:util");
const commands = require("./commands");
const { Project } = require("./project");
const { NPM, Refusal } = require("./store");

const ABOUT = `On this offline machine, install, ci, update, uninstall, ls, outdated and view are a stand-in
for npm's own. They link the packages that it holds, and use no lock file and no install script.`;
const SPELLINGS = {
  install: ["install", "i", "in", "add"],
  cleanInstall: ["ci", "clean-install"],
  update: ["update", "up", "upgrade"],
  uninstall: ["uninstall", "un", "remove", "rm", "r"],
  list: ["ls", "list", "ll", "la"],
  outdated: ["outdated"],
  view: ["view", "v", "info", "show"],
};
const OPTIONS = {
  "save-dev": { type: "boolean", short: "D" },
  "save-exact": { type: "boolean", short: "E" },
  "dry-run": { type: "boolean" },
  global: { type: "boolean", short: "g" },
  help: { type: "boolean", short: "h" },
  silent: { type: "boolean", short: "s" },
  prefix: { type: "string", short: "C" },
  omit: { type: "string", multiple: true },
  // Named so that their values are not taken for packages.
  ...Object.fromEntries(
    ["cache", "depth", "include", "loglevel", "registry"].map((name) => [name, { type: "string" }]),
  ),
};

function run(command, words, options) {
  if (options.help) return console.log(ABOUT);
  if (options.global) throw new Refusal("There are no global packages here. Leave out --global.");
  if (options["package-lock-only"]) throw new Refusal(ABOUT);
  commands[command](new Project(options.prefix), words, options);
}

const { values, positionals } = parseArgs({ options: OPTIONS, strict: false });
const [word, ...words] = positionals;
const command = Object.keys(SPELLINGS).find((name) => SPELLINGS[name].includes(word));
if (command) {
  try {
    run(command, words, values);
  } catch (error) {
    console.error(error.message.replace(/^/gm, "npm error "));
    process.exitCode = 1;
  }
} else {
  if (process.argv.length === 2 || values.help || word === "help") console.log(`${ABOUT}\n`);
  require(`${NPM}/bin/npm-cli.js`);
}

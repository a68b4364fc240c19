// The real npm, with this machine's tarballs in place of a registry.
const fs = require("node:fs");
const Module = require("node:module");
const path = require("node:path");
const store = require("./store");

const TARBALLS = ["/opt/npm-tarballs", "/opt/packages/npm-tarballs"];
const fromNpm = Module.createRequire(`${store.NPM}/package.json`);

// Each release of a package, as the path of its files less their suffix.
function releases(name) {
  const folders = TARBALLS.map((each) => path.join(each, name)).filter(fs.existsSync);
  const files = folders.flatMap((each) => fs.readdirSync(each).map((file) => `${each}/${file}`));
  const stems = files.filter((file) => file.endsWith(".tgz")).map((file) => file.slice(0, -4));
  return new Map(stems.map((stem) => [path.basename(stem), stem]));
}

function listing(name, held, origin) {
  const versions = {};
  for (const version of store.semver.sort([...held.keys()])) {
    versions[version] = JSON.parse(fs.readFileSync(`${held.get(version)}.json`));
    versions[version].dist.tarball = `${origin}/${name}/-/${path.basename(name)}-${version}.tgz`;
  }
  const isOffered = store.versions(name).length > 0;
  const latest = isOffered ? store.choose(name, "latest") : Object.keys(versions).at(-1);
  return { name, "dist-tags": { latest }, versions };
}

async function fetch(url, { integrity, method }) {
  const { Response } = fromNpm("minipass-fetch");
  const { Minipass } = fromNpm("minipass");
  const reply = (status, body) => new Response(new Minipass().end(body), { url, status });
  const { origin, pathname } = new URL(url);
  const [name, file] = decodeURIComponent(pathname.slice(1)).split("/-/");
  const held = method === "GET" ? releases(name) : new Map();
  if (held.size && !file) return reply(200, JSON.stringify(listing(name, held, origin)));
  const stem = held.get(file?.slice(path.basename(name).length + 1, -".tgz".length));
  if (!stem) return reply(404, JSON.stringify({ error: store.availability() }));
  const tarball = fs.readFileSync(`${stem}.tgz`);
  if (integrity) fromNpm("ssri").checkData(tarball, integrity, { error: true });
  return reply(200, tarball);
}

function run() {
  const id = fromNpm.resolve("make-fetch-happen");
  require.cache[id] = Object.assign(new Module(id), { exports: fetch, loaded: true });
  fromNpm("./bin/npm-cli.js");
}

// So that a command prints the same each time.
function hideDuration() {
  const write = process.stdout.write.bind(process.stdout);
  const summary = /^((?:up to date|added|removed|changed)\b.*) in \d+(?:ms|s|m)$/m;
  process.stdout.write = (text, ...rest) =>
    write(typeof text === "string" ? text.replace(summary, "$1") : text, ...rest);
}

module.exports = { hideDuration, run };

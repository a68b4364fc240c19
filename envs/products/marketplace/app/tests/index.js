import { readdirSync } from "node:fs";

// One process for all of them: loading the app is most of the cost.
for (const name of readdirSync(new URL(".", import.meta.url)).sort()) {
  if (name.endsWith(".test.js")) await import(`./${name}`);
}

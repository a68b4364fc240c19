import { readdirSync, readFileSync } from "node:fs";
import { ROOT } from "./config.js";
import * as db from "./db.js";

export function migrate() {
  db.script("CREATE TABLE IF NOT EXISTS migrations (name TEXT PRIMARY KEY)");
  const names = readdirSync(`${ROOT}migrations`)
    .filter((name) => name.endsWith(".sql"))
    .sort();
  return names.filter((name) =>
    db.transaction(() => {
      if (db.exists("SELECT 1 FROM migrations WHERE name = ?", name))
        return false;
      db.script(readFileSync(`${ROOT}migrations/${name}`, "utf8"));
      db.insert("migrations", { name });
      return true;
    }),
  );
}

import { appendFileSync, mkdirSync } from "node:fs";
import { ROOT } from "./config.js";

const FOLDER = `${ROOT}var/log`;

function write(level, event, details) {
  if (process.env.LOG === "off") return;
  const entry = { at: new Date().toISOString(), level, event, ...details };
  mkdirSync(FOLDER, { recursive: true });
  appendFileSync(`${FOLDER}/app.log`, `${JSON.stringify(entry)}\n`);
}

export function info(event, details) {
  write("info", event, details);
}

export function warn(event, error, details) {
  write("warn", event, {
    ...details,
    error: error.code ?? error.type ?? error.message,
  });
}

export function error(event, cause, details) {
  write("error", event, { ...details, error: cause.stack });
}

import { env } from "../lib/config.js";
import * as db from "../lib/db.js";
import { hashToken, newToken } from "../lib/ids.js";
import { DAY, MINUTE, now } from "../lib/time.js";
import { sendMail } from "./mail.js";

const LINK_SECONDS = 15 * MINUTE;
const SESSION_SECONDS = 30 * DAY;
const HOME = { buyers: "/account", sellers: "/seller" };

function issue(purpose, personId, seconds) {
  const token = newToken();
  db.insert("browser_tokens", {
    token_hash: hashToken(token),
    purpose,
    person_id: personId,
    expires_at: now() + seconds,
  });
  return token;
}

function lookUp(token, purpose) {
  return db.get(
    "SELECT * FROM browser_tokens WHERE token_hash = ? AND purpose = ? AND expires_at > ?",
    hashToken(token),
    purpose,
    now(),
  );
}

function revoke(token) {
  db.run("DELETE FROM browser_tokens WHERE token_hash = ?", hashToken(token));
}

function cookie(req, table) {
  const pairs = (req.get("Cookie") ?? "")
    .split(";")
    .map((pair) => pair.trim().split("="));
  return pairs.find(([name]) => name === `${table}_session`)?.[1] ?? "";
}

export function mailLinks(address) {
  db.transaction(() => {
    for (const table of Object.keys(HOME)) {
      const person = db.get(
        `SELECT * FROM ${table} WHERE lower(trim(email)) = ?`,
        address,
      );
      if (!person) continue;
      const link = `${env.appUrl}/sign-in/${issue("link", person.id, LINK_SECONDS)}`;
      sendMail(
        person,
        "sign_in",
        person.id,
        "Your sign-in link",
        `Open this link to sign in: ${link}`,
      );
    }
  });
}

export function startSession(res, table, personId) {
  res.cookie(`${table}_session`, issue("session", personId, SESSION_SECONDS), {
    httpOnly: true,
    sameSite: "lax",
  });
}

/** Returns the page to go to. */
export function followLink(token, res) {
  return db.transaction(() => {
    const link = lookUp(token, "link");
    if (!link) return "/sign-in?expired";
    revoke(token);
    const table = db.find("buyers", link.person_id) ? "buyers" : "sellers";
    startSession(res, table, link.person_id);
    return HOME[table];
  });
}

export function sessionOwner(req, table) {
  const session = lookUp(cookie(req, table), "session");
  return session && db.find(table, session.person_id);
}

export function endSessions(req, res) {
  for (const table of Object.keys(HOME)) {
    revoke(cookie(req, table));
    res.clearCookie(`${table}_session`);
  }
}

import { env } from "../lib/config.js";
import * as db from "../lib/db.js";
import { forbidden, Refusal } from "../lib/errors.js";
import { hashToken } from "../lib/ids.js";
import { sessionOwner } from "../people/sign-in.js";

export const ROLES = ["support", "finance", "admin"];

function unauthorized() {
  return new Refusal(401, "unauthorized", "Please sign in.");
}

function bearerHash(req) {
  const match = /^Bearer (\S+)$/i.exec(req.get("Authorization") ?? "");
  return match && hashToken(match[1]);
}

function person(req, table) {
  const hash = bearerHash(req);
  const row = hash
    ? db.get(`SELECT * FROM ${table} WHERE token_hash = ?`, hash)
    : sessionOwner(req, table);
  if (!row) throw unauthorized();
  return row;
}

export function anyone(_req, _res, next) {
  next();
}

export function asBuyer(req, _res, next) {
  req.buyer = person(req, "buyers");
  next();
}

export function asSeller(req, _res, next) {
  req.seller = person(req, "sellers");
  next();
}

export function asStaff(req, _res, next) {
  const hash = bearerHash(req);
  if (env.staffToken && hash === hashToken(env.staffToken)) {
    req.staff = { id: "root", name: "Administrator", role: "admin" };
  } else {
    req.staff = db.get(
      "SELECT * FROM staff_members WHERE token_hash = ? AND removed_at IS NULL",
      hash,
    );
  }
  if (!req.staff) throw unauthorized();
  next();
}

function atLeast(role) {
  return (req, _res, next) => {
    if (ROLES.indexOf(req.staff.role) < ROLES.indexOf(role))
      throw forbidden(`This needs the ${role} role.`);
    next();
  };
}

export const finance = atLeast("finance");
export const admin = atLeast("admin");

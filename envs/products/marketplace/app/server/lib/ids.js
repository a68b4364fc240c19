import { createHash, randomBytes } from "node:crypto";

export function newId(prefix) {
  return `${prefix}_${randomBytes(8).toString("hex")}`;
}

export function newToken() {
  return randomBytes(24).toString("base64url");
}

export function hashToken(token) {
  return createHash("sha256").update(token).digest("hex");
}

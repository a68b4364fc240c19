import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import dotenv from "dotenv";

export const ROOT = fileURLToPath(new URL("../../", import.meta.url));

dotenv.config({ path: `${ROOT}.env`, quiet: true });

export const settings = JSON.parse(
  readFileSync(`${ROOT}config/business.json`, "utf8"),
);

export const env = {
  port: Number(process.env.PORT),
  appUrl: process.env.APP_URL,
  staffToken: process.env.STAFF_TOKEN,
  secretKey: process.env.STRIPE_SECRET_KEY,
  publishableKey: process.env.STRIPE_PUBLISHABLE_KEY,
  webhookSecret: process.env.STRIPE_WEBHOOK_SECRET,
  databasePath: process.env.DATABASE_PATH ?? `${ROOT}var/app.db`,
};

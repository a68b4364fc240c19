import { sendForSeller } from "../jobs/outgoing.js";
import { env, settings } from "../lib/config.js";
import * as db from "../lib/db.js";
import * as log from "../lib/log.js";
import { firstOf, stripe, withKey } from "../lib/stripe.js";
import { now } from "../lib/time.js";
import { sendMail } from "./mail.js";

async function accountFor(seller) {
  if (seller.stripe_account_id) return seller.stripe_account_id;
  db.run(
    "UPDATE sellers SET account_attempts = account_attempts + 1 WHERE id = ?",
    seller.id,
  );

  const since = { created: { gte: seller.created_at - 60 }, limit: 100 };
  const lookUp = () =>
    firstOf(
      stripe.accounts.list(since),
      (each) => each.metadata.seller_id === seller.id,
    );
  let account;
  if (seller.account_attempts > 0) {
    account = await lookUp();
  }
  const params = {
    type: "express",
    country: settings.country,
    email: seller.email,
    capabilities: { transfers: { requested: true } },
    settings: { payouts: { schedule: { interval: "manual" } } },
    metadata: { seller_id: seller.id },
  };
  account ??= await withKey(
    `account-${seller.id}`,
    (options) => stripe.accounts.create(params, options),
    lookUp,
  );
  db.run(
    "UPDATE sellers SET stripe_account_id = ? WHERE id = ? AND stripe_account_id IS NULL",
    account.id,
    seller.id,
  );
  return db.find("sellers", seller.id).stripe_account_id;
}

export async function onboardingLink(seller) {
  const account = await accountFor(seller);
  const link = await stripe.accountLinks.create({
    account,
    type: "account_onboarding",
    refresh_url: `${env.appUrl}/seller`,
    return_url: `${env.appUrl}/seller`,
  });
  return { url: link.url, stripe_account: account };
}

function recordStanding(sellerId, account) {
  const seller = db.find("sellers", sellerId);
  const active = account.capabilities.transfers === "active";
  db.update("sellers", sellerId, {
    transfers_active: active,
    payouts_enabled: account.payouts_enabled,
    activated_at: seller.activated_at ?? (active ? now() : null),
  });
  if (seller.transfers_active && !active) {
    log.info("seller.restricted", { seller: sellerId });
    sendMail(
      seller,
      "seller_restricted",
      sellerId,
      "Stripe needs more from you",
      "Your listings are hidden and your money waits until Stripe has what it asks for.",
    );
  }
}

export async function accountUpdated(changed) {
  const seller = db.get(
    "SELECT * FROM sellers WHERE stripe_account_id = ?",
    changed.id,
  );
  if (!seller) return;
  const account = await stripe.accounts.retrieve(changed.id);
  db.transaction(() => recordStanding(seller.id, account));
  await sendForSeller(seller.id);
}

import * as db from "../lib/db.js";
import { invalid } from "../lib/errors.js";
import { newId } from "../lib/ids.js";
import * as input from "../lib/input.js";
import * as log from "../lib/log.js";
import { now } from "../lib/time.js";
import { addDebt, addEntry, credit } from "./books.js";

const LARGEST = 10_000_000;

export function adjust(seller, member, body, requestKey) {
  return db.transaction(() => {
    const earlier = db.get(
      `SELECT * FROM adjustments
       WHERE seller_id = ? AND staff_id = ? AND request_key = ?`,
      seller.id,
      member.id,
      requestKey,
    );
    if (earlier) return earlier;

    const amount = input.whole(body.amount, "amount", -LARGEST, LARGEST);
    if (amount === 0) throw invalid("amount cannot be 0.");
    const adjustment = db.insert("adjustments", {
      id: newId("adj"),
      seller_id: seller.id,
      amount,
      note: input.text(body.note, "note"),
      staff_id: member.id,
      request_key: requestKey,
      created_at: now(),
    });
    addEntry(seller.id, "adjustment", adjustment.id, amount);
    if (amount > 0) {
      credit(seller.id, amount, `Adjustment ${adjustment.id}`);
    } else {
      addDebt(seller.id, -amount);
    }
    log.info("seller.adjusted", { seller: seller.id, amount, by: member.id });
    return adjustment;
  });
}

import { site } from "../api.js";
import { Action, Form, List } from "../ui.jsx";

export function VoucherCode({ choose }) {
  return (
    <label>
      Voucher
      <input
        onBlur={({ target }) =>
          choose({ voucher: target.value.trim() || undefined })
        }
      />
    </label>
  );
}

export function Vouchers() {
  const end = (voucher) =>
    voucher.active && (
      <Action label="End" path={`/api/staff/vouchers/${voucher.id}/end`} />
    );
  const category = [["", "All"], ...site.categories];
  return (
    <>
      <List
        path="/api/staff/vouchers"
        columns="code percent category budget:money spent:money"
        actions={end}
      />
      <Form
        label="Add voucher"
        path="/api/staff/vouchers"
        fields={{
          code: "text",
          percent: "number",
          budget: "money",
          max_discount: "money",
          category,
        }}
      />
    </>
  );
}

import { money, useData } from "../api.js";
import { Ask, Figures, Load, Table } from "../ui.jsx";

export function CreditChoice({ choose }) {
  const { data } = useData("/api/credit");
  if (!data?.balance) return null;
  return (
    <label className="tick">
      <input
        type="checkbox"
        onChange={({ target }) => choose({ use_credit: target.checked })}
      />
      Use my {money(data.balance)} of credit
    </label>
  );
}

export function Credit() {
  return (
    <Load path="/api/credit">
      {(credit) => (
        <>
          <Figures of={credit} columns="balance:money" />
          <Table
            rows={credit.grants}
            columns="amount:money remaining:money expires_at:day"
          />
        </>
      )}
    </Load>
  );
}

export function GiveCredit({ buyer }) {
  return (
    <Ask
      label="Give credit"
      path={`/api/staff/buyers/${buyer.id}/credit`}
      fields={{ amount: "money", note: "text" }}
    />
  );
}

import { money, useData } from "../api.js";
import { useCards } from "../cards.jsx";
import { Action, Ask, List } from "../ui.jsx";

const COLUMNS = "created_at:day parcel amount:money status:badge";

export function GiveTip({ parcel }) {
  const card = useCards();
  const tips = useData("/api/tips").data?.data ?? [];
  const given = tips.find(
    (tip) => tip.parcel === parcel.id && tip.status !== "failed",
  );
  if (given)
    return <span className="quiet">You tipped {money(given.amount)}</span>;
  return (
    card.length > 0 && (
      <Ask
        label="Tip"
        path={`/api/parcels/${parcel.id}/tips`}
        fields={{ amount: "money", card }}
      />
    )
  );
}

export function SellersTips() {
  return <List path="/api/seller/tips" columns={COLUMNS} />;
}

export function StaffTips() {
  const refund = (tip) =>
    tip.status === "paid" && (
      <Action label="Refund" path={`/api/staff/tips/${tip.id}/refund`} />
    );
  return <List path="/api/staff/tips" columns={COLUMNS} actions={refund} />;
}

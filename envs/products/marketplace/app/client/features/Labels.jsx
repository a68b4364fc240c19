import { Action, Ask, List } from "../ui.jsx";

const COLUMNS = "tracking parcel grams price:money status:badge";

export function BuyLabel({ parcel }) {
  return (
    <Ask
      label="Buy label"
      path={`/api/seller/parcels/${parcel.id}/label`}
      fields={{ grams: "number" }}
    />
  );
}

export function SellersLabels() {
  const makeVoid = (label) =>
    label.status === "bought" && (
      <Action label="Void" path={`/api/seller/labels/${label.id}/void`} />
    );
  return (
    <List path="/api/seller/labels" columns={COLUMNS} actions={makeVoid} />
  );
}

export function StaffLabels() {
  const reweigh = (label) =>
    label.status === "used" && (
      <Ask
        label="Reweigh"
        path={`/api/staff/labels/${label.id}/reweigh`}
        fields={{ grams: "number" }}
      />
    );
  return <List path="/api/staff/labels" columns={COLUMNS} actions={reweigh} />;
}

import { Action, Ask, Figures, List, Load, Table } from "../ui.jsx";

const COLUMNS =
  "parcel amount:money remaining:money release_at:day status:badge";

export function SellersReserves() {
  return (
    <Load path="/api/seller/reserves">
      {(reserves) => (
        <>
          <Figures of={reserves} columns="percent" />
          <Table rows={reserves.data} columns={COLUMNS} />
        </>
      )}
    </Load>
  );
}

export function SetReserve({ seller }) {
  return (
    <Ask
      label="Reserve"
      method="PUT"
      path={`/api/staff/sellers/${seller.id}/reserve`}
      fields={{ percent: "number" }}
    />
  );
}

export function StaffReserves() {
  const release = (reserve) =>
    reserve.status === "held" && (
      <Action
        label="Release"
        path={`/api/staff/reserves/${reserve.id}/release`}
      />
    );
  return (
    <List path="/api/staff/reserves" columns={COLUMNS} actions={release} />
  );
}

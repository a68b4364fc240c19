import { call } from "../api.js";
import { Action, Ask, List } from "../ui.jsx";

const COLUMNS = "created_at:day parcel reason:badge status:badge";

export function ProtectionChoice({ choose }) {
  return (
    <label className="tick">
      <input
        type="checkbox"
        onChange={({ target }) => choose({ protection: target.checked })}
      />
      Protect against loss and damage
    </label>
  );
}

export function MakeClaim({ order }) {
  const parcel = order.parcels
    .filter((each) => each.shipped_at)
    .map((each) => [each.id, each.tracking]);
  if (!order.protection_fee || parcel.length === 0) return null;
  async function send(body) {
    await call("POST", `/api/parcels/${body.parcel}/claims`, body);
    location.assign("/account/claims");
  }
  return (
    <Ask
      label="Make a claim"
      fields={{ parcel, reason: ["lost", "damaged"] }}
      send={send}
    />
  );
}

export function BuyersClaims() {
  return <List path="/api/claims" columns={COLUMNS} />;
}

export function StaffClaims() {
  const actions = (claim) =>
    claim.status === "open" && (
      <>
        <Ask
          label="Approve"
          path={`/api/staff/claims/${claim.id}/approve`}
          fields={{ funded_by: ["company", "seller"] }}
        />
        <Action label="Reject" path={`/api/staff/claims/${claim.id}/reject`} />
      </>
    );
  return <List path="/api/staff/claims" columns={COLUMNS} actions={actions} />;
}

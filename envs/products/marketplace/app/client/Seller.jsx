import { call, download, site } from "./api.js";
import { Advances } from "./features/Advances.jsx"; // <feature advances/>
import { Coupons } from "./features/Coupons.jsx"; // <feature coupons/>
import { BuyLabel, SellersLabels } from "./features/Labels.jsx"; // <feature labels/>
import { SellersOffers } from "./features/Offers.jsx"; // <feature offers/>
import { Plan } from "./features/Plan.jsx"; // <feature pro_plan/>
import { SellersReserves } from "./features/Reserves.jsx"; // <feature reserves/>
import { SellersTips } from "./features/Tips.jsx"; // <feature tips/>
import {
  Action,
  Ask,
  Badge,
  Figures,
  Form,
  List,
  Load,
  Table,
  Tabs,
} from "./ui.jsx";

function parcelActions(parcel) {
  const path = `/api/seller/parcels/${parcel.id}`;
  if (parcel.status === "cancelled") return null;
  if (parcel.status !== "paid")
    return (
      <Ask
        label="Refund"
        path={`${path}/refunds`}
        fields={{ amount: "money" }}
      />
    );
  return (
    <>
      {/* <feature labels> */}
      <BuyLabel parcel={parcel} />
      {/* </feature> */}
      <Ask label="Ship" path={`${path}/ship`} fields={{ tracking: "text" }} />
      <Action label="Cancel" path={`${path}/cancel`} />
    </>
  );
}

function Parcels() {
  const withContents = (parcel) => ({
    ...parcel,
    contents: parcel.lines
      .map((line) => `${line.quantity} × ${line.title}`)
      .join(", "),
  });
  return (
    <Load path="/api/seller/parcels">
      {({ data }) => (
        <Table
          rows={data.map(withContents)}
          columns="contents status:badge total:money earnings:money release_at:day"
          actions={parcelActions}
        />
      )}
    </Load>
  );
}

function Listings() {
  const terms = { price: "money", shipping: "money", stock: "number" };
  function actions(listing) {
    const path = `/api/seller/listings/${listing.id}`;
    const [label, status] =
      listing.status === "active" ? ["Pause", "paused"] : ["Resume", "active"];
    return (
      listing.status !== "recalled" && (
        <>
          <Ask label="Change" method="PATCH" path={path} fields={terms} />
          <Action label={label} method="PATCH" path={path} body={{ status }} />
        </>
      )
    );
  }
  return (
    <>
      <List
        path="/api/seller/listings"
        columns="sku title price:money shipping:money stock status:badge"
        actions={actions}
      />
      <Form
        label="Add listing"
        path="/api/seller/listings"
        fields={{
          sku: "text",
          title: "text",
          category: site.categories,
          ...terms,
        }}
      />
      <Form
        label="Import CSV"
        path="/api/seller/listings/import"
        fields={{ file: "file" }}
      />
    </>
  );
}

function Returns() {
  const answers = (row) =>
    row.status === "requested" && (
      <>
        <Action
          label="Approve"
          path={`/api/seller/returns/${row.id}/approve`}
        />
        <Action label="Reject" path={`/api/seller/returns/${row.id}/reject`} />
      </>
    );
  return (
    <List
      path="/api/seller/returns"
      columns="created_at:day parcel reason:badge status:badge"
      actions={answers}
    />
  );
}

function Payouts() {
  return (
    <>
      <Load path="/api/seller">
        {(seller) => (
          <>
            <Figures
              of={seller}
              columns="payout_schedule:badge payouts_paused:yes"
            />
            {seller.payouts_paused && (
              <Action
                label="Resume payouts"
                path="/api/seller/payouts/resume"
              />
            )}
          </>
        )}
      </Load>
      <Form
        label="Pay out"
        path="/api/seller/payouts"
        fields={{ amount: "money" }}
      />
      <Form
        label="Set schedule"
        method="PUT"
        path="/api/seller/payout-schedule"
        fields={{
          schedule: ["daily", "weekly", "monthly", "manual"],
          day: "number",
        }}
      />
      <List
        path="/api/seller/payouts"
        columns="created_at:day amount:money scheduled:yes status:badge"
      />
    </>
  );
}

function Statement() {
  return (
    <>
      <Load path="/api/seller/statement">
        {({ entries }) => (
          <Table
            rows={entries}
            columns="created_at:day kind:badge reference amount:money"
          />
        )}
      </Load>
      <Action
        label="Download CSV"
        work={() => download("/api/seller/statement.csv", "statement.csv")}
      />
    </>
  );
}

const TABS = {
  parcels: Parcels,
  listings: Listings,
  returns: Returns,
  offers: SellersOffers, // <feature offers/>
  coupons: Coupons, // <feature coupons/>
  labels: SellersLabels, // <feature labels/>
  tips: SellersTips, // <feature tips/>
  payouts: Payouts,
  advances: Advances, // <feature advances/>
  reserves: SellersReserves, // <feature reserves/>
  plan: Plan, // <feature pro_plan/>
  statement: Statement,
};

async function goToStripe() {
  const { url } = await call("POST", "/api/seller/onboarding");
  location.assign(url);
}

export function Seller() {
  const asMoney = (balance) =>
    Object.keys(balance)
      .map((name) => `${name}:money`)
      .join(" ");
  return (
    <>
      <Load path="/api/seller">
        {(seller) => (
          <div className="actions">
            <h1>{seller.name}</h1>
            <Badge>{seller.status}</Badge>
            <Action label="Details at Stripe" work={goToStripe} />
            <Action label="Sign out" path="/sign-out" />
          </div>
        )}
      </Load>
      <Load path="/api/seller/balance">
        {(balance) => <Figures of={balance} columns={asMoney(balance)} />}
      </Load>
      <Tabs base="/seller" tabs={TABS} />
    </>
  );
}

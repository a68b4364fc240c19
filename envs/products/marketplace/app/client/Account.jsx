import { call, day, money } from "./api.js";
import { CardForm } from "./cards.jsx";
import { Amounts } from "./Cart.jsx";
import { BuyersOffers } from "./features/Offers.jsx"; // <feature offers/>
import { BuyersClaims, MakeClaim } from "./features/Protection.jsx"; // <feature protection/>
import { Repeats } from "./features/Repeats.jsx"; // <feature repeat_orders/>
import { GiveTip } from "./features/Tips.jsx"; // <feature tips/>
import { Credit } from "./features/Wallet.jsx"; // <feature wallet/>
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

function ReturnLine({ parcel, line }) {
  const fields = { quantity: "number", reason: ["changed_mind", "faulty"] };
  fields.refund_to = ["card", "credit"]; // <feature wallet/>
  function send(given, key) {
    const body = {
      reason: given.reason,
      items: [{ line: line.id, quantity: given.quantity }],
    };
    body.to_credit = given.refund_to === "credit"; // <feature wallet/>
    return call("POST", `/api/parcels/${parcel.id}/returns`, body, key);
  }
  return <Ask label="Return" fields={fields} send={send} />;
}

function Parcel({ parcel }) {
  const path = `/api/parcels/${parcel.id}`;
  const returning = (line) =>
    parcel.status === "delivered" &&
    line.returned < line.quantity && <ReturnLine parcel={parcel} line={line} />;
  return (
    <div className="parcel">
      <div className="actions">
        <Badge>{parcel.status}</Badge>
        <span className="quiet">{parcel.tracking}</span>
        {parcel.status === "paid" && (
          <Action label="Cancel" path={`${path}/cancel`} />
        )}
        {parcel.status === "shipped" && (
          <Action label="It has arrived" path={`${path}/received`} />
        )}
        {/* <feature tips> */}
        {parcel.status === "delivered" && <GiveTip parcel={parcel} />}
        {/* </feature> */}
      </div>
      <Table
        rows={parcel.lines}
        columns="title quantity returned net:money"
        actions={returning}
      />
    </div>
  );
}

function Order({ order }) {
  return (
    <article>
      <h2>
        {day(order.created_at)} · {money(order.charged, order.currency)}{" "}
        <Badge>{order.status}</Badge>
      </h2>
      {order.status === "paid" && (
        <a href={`/api/orders/${order.id}/receipt`}>Receipt</a>
      )}
      <Amounts of={order} />
      {order.parcels.map((parcel) => (
        <Parcel key={parcel.id} parcel={parcel} />
      ))}
      {/* <feature protection> */}
      <MakeClaim order={order} />
      {/* </feature> */}
      {order.refunds.length > 0 && (
        <Table
          rows={order.refunds}
          columns="created_at:day kind:badge amount:money status:badge"
        />
      )}
    </article>
  );
}

function Orders() {
  return (
    <Load path="/api/orders">
      {({ data }) =>
        data.length > 0 ? (
          data.map((order) => <Order key={order.id} order={order} />)
        ) : (
          <p className="quiet">You have ordered nothing yet.</p>
        )
      }
    </Load>
  );
}

function Returns() {
  const withdraw = (row) =>
    row.status === "requested" && (
      <Action label="Withdraw" path={`/api/returns/${row.id}/withdraw`} />
    );
  return (
    <List
      path="/api/returns"
      columns="created_at:day parcel reason:badge status:badge"
      actions={withdraw}
    />
  );
}

function Cards() {
  return (
    <>
      <List
        path="/api/cards"
        columns="brand last4"
        actions={(card) => (
          <Action
            label="Remove"
            method="DELETE"
            path={`/api/cards/${card.id}`}
          />
        )}
      />
      <CardForm
        label="Save card"
        onCard={(method) => call("POST", "/api/cards", method)}
      />
    </>
  );
}

function Profile() {
  return (
    <>
      <Load path="/api/me">
        {(me) => <Figures of={me} columns="name email country spent:money" />}
      </Load>
      <Form
        label="Save"
        method="PATCH"
        path="/api/me"
        fields={{ name: "text", country: "text" }}
      />
      <Action label="Sign out" path="/sign-out" />
    </>
  );
}

const TABS = {
  orders: Orders,
  returns: Returns,
  claims: BuyersClaims, // <feature protection/>
  offers: BuyersOffers, // <feature offers/>
  repeats: Repeats, // <feature repeat_orders/>
  credit: Credit, // <feature wallet/>
  cards: Cards,
  profile: Profile,
};

export function Account() {
  return (
    <>
      <h1>Your account</h1>
      <Tabs base="/account" tabs={TABS} />
    </>
  );
}

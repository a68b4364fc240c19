import { useState } from "react";
import { call, day, download, setStaffToken, useData } from "./api.js";
import { StaffLabels } from "./features/Labels.jsx"; // <feature labels/>
import { StaffClaims } from "./features/Protection.jsx"; // <feature protection/>
import { SetReserve, StaffReserves } from "./features/Reserves.jsx"; // <feature reserves/>
import { StaffTips } from "./features/Tips.jsx"; // <feature tips/>
import { Vouchers } from "./features/Vouchers.jsx"; // <feature vouchers/>
import { GiveCredit } from "./features/Wallet.jsx"; // <feature wallet/>
import { Action, Ask, Figures, Form, List, Load, Table, Tabs } from "./ui.jsx";

const API = "/api/staff";

function Parcels() {
  function actions(parcel) {
    const path = `${API}/parcels/${parcel.id}`;
    if (parcel.status === "paid")
      return <Action label="Cancel" path={`${path}/cancel`} />;
    return (
      ["shipped", "delivered"].includes(parcel.status) && (
        <Ask
          label="Refund"
          path={`${path}/refunds`}
          fields={{ amount: "money", funded_by: ["company", "seller"] }}
        />
      )
    );
  }
  return (
    <>
      <Load path={`${API}/orders`}>
        {({ data }) => (
          <Table
            rows={data.flatMap((order) => order.parcels)}
            columns="order status:badge total:money refunded:money released:yes"
            actions={actions}
          />
        )}
      </Load>
      <Form
        label="Record deliveries"
        path={`${API}/deliveries`}
        fields={{ file: "file" }}
      />
    </>
  );
}

function Returns() {
  const approve = (row) =>
    ["requested", "rejected"].includes(row.status) && (
      <Action label="Approve" path={`${API}/returns/${row.id}/approve`} />
    );
  return (
    <List
      path={`${API}/returns`}
      columns="created_at:day parcel reason:badge status:badge"
      actions={approve}
    />
  );
}

function Refunds() {
  const retry = (row) =>
    row.status === "failed" && (
      <Action label="Send again" path={`${API}/refunds/${row.id}/retry`} />
    );
  return (
    <List
      path={`${API}/refunds`}
      columns="created_at:day order kind:badge amount:money status:badge"
      actions={retry}
    />
  );
}

function Disputes() {
  const actions = (row) => (
    <>
      {["open", "inquiry"].includes(row.status) && !row.answered && (
        <Ask
          label="Answer"
          path={`${API}/disputes/${row.id}/evidence`}
          fields={{ text: "text" }}
        />
      )}
      {row.status === "open" && (
        <Action label="Concede" path={`${API}/disputes/${row.id}/accept`} />
      )}
    </>
  );
  return (
    <List
      path={`${API}/disputes`}
      columns="created_at:day order reason:badge amount:money status:badge"
      actions={actions}
    />
  );
}

function Sellers() {
  function actions(seller) {
    const path = `${API}/sellers/${seller.id}`;
    return (
      <>
        <Ask
          label="Adjust"
          path={`${path}/adjustments`}
          fields={{ amount: "money", note: "text" }}
        />
        <Ask
          label="Rate"
          method="PATCH"
          path={path}
          fields={{ agreed_percent: "number" }}
        />
        {/* <feature reserves> */}
        <SetReserve seller={seller} />
        {/* </feature> */}
        {seller.status === "suspended" ? (
          <Action label="Reinstate" path={`${path}/reinstate`} />
        ) : (
          <Action label="Suspend" path={`${path}/suspend`} />
        )}
      </>
    );
  }
  return (
    <List
      path={`${API}/sellers`}
      columns="name status:badge balance.pending:money balance.available:money balance.debt:money"
      actions={actions}
    />
  );
}

function Buyers() {
  const actions = (buyer) => (
    <>
      <Action
        label={buyer.tax_exempt ? "Charge tax" : "Exempt from tax"}
        method="PATCH"
        path={`${API}/buyers/${buyer.id}`}
        body={{ tax_exempt: !buyer.tax_exempt }}
      />
      {/* <feature wallet> */}
      <GiveCredit buyer={buyer} />
      {/* </feature> */}
    </>
  );
  return (
    <List
      path={`${API}/buyers`}
      columns="name email country spent:money"
      actions={actions}
    />
  );
}

const SUMMARY =
  "orders collected:money refunded:money disputes_lost:money tax:money commission:money buyer_fees:money seller_fees:money subsidies:money transferred:money paid_out:money";

function Reports() {
  const today = day(Date.now() / 1000);
  const [period, setPeriod] = useState({
    from: `${today.slice(0, 8)}01`,
    to: today,
  });
  const query = new URLSearchParams(period);
  const change = ({ target }) =>
    setPeriod({ ...period, [target.name]: target.value });
  return (
    <>
      <div className="fields">
        <label>
          From
          <input
            type="date"
            name="from"
            value={period.from}
            onChange={change}
          />
        </label>
        <label>
          To
          <input type="date" name="to" value={period.to} onChange={change} />
        </label>
        {["orders.csv", "payments.csv"].map((name) => (
          <Action
            key={name}
            label={name}
            work={() => download(`${API}/exports/${name}?${query}`, name)}
          />
        ))}
      </div>
      <Load path={`${API}/reports/summary?${query}`}>
        {(summary) => <Figures of={summary} columns={SUMMARY} />}
      </Load>
      <h2>Tax</h2>
      <List path={`${API}/reports/tax?${query}`} columns="country tax:money" />
      <h2>Liabilities today</h2>
      <Load path={`${API}/reports/liabilities`}>
        {(owed) => (
          <Figures
            of={owed}
            columns="sellers:money seller_debt:money buyers:money"
          />
        )}
      </Load>
      <h2>Differences from Stripe</h2>
      <Load path={`${API}/reconciliation?${query}`}>
        {({ mismatches }) => (
          <Table rows={mismatches} columns="type id problem:badge" />
        )}
      </Load>
    </>
  );
}

function Rates() {
  const change = ({ currency }) => (
    <Ask
      label="Change"
      method="PUT"
      path={`${API}/rates/${currency}`}
      fields={{ rate: "text" }}
    />
  );
  return (
    <Load path="/api/rates">
      {({ rates }) => (
        <Table
          rows={Object.entries(rates).map(([currency, rate]) => ({
            currency,
            rate,
          }))}
          columns="currency rate"
          actions={change}
        />
      )}
    </Load>
  );
}

function Members() {
  const [token, setToken] = useState("");
  const add = async (body) =>
    setToken((await call("POST", `${API}/members`, body)).token);
  return (
    <>
      <List
        path={`${API}/members`}
        columns="name role:badge"
        actions={(member) => (
          <Action
            label="Remove"
            method="DELETE"
            path={`${API}/members/${member.id}`}
          />
        )}
      />
      <Form
        label="Add member"
        fields={{ name: "text", role: ["support", "finance", "admin"] }}
        send={add}
      />
      {token && (
        <p>
          Their token, shown only once: <code>{token}</code>
        </p>
      )}
    </>
  );
}

function Mail() {
  return <List path={`${API}/mail`} columns="created_at:day to subject body" />;
}

function Attention() {
  return (
    <List
      path={`${API}/attention`}
      columns="kind:badge reference amount:money"
    />
  );
}

function Audit() {
  return (
    <List path={`${API}/audit`} columns="created_at:day name method path" />
  );
}

const TABS = {
  attention: Attention,
  parcels: Parcels,
  returns: Returns,
  claims: StaffClaims, // <feature protection/>
  refunds: Refunds,
  disputes: Disputes,
  sellers: Sellers,
  buyers: Buyers,
  vouchers: Vouchers, // <feature vouchers/>
  labels: StaffLabels, // <feature labels/>
  reserves: StaffReserves, // <feature reserves/>
  tips: StaffTips, // <feature tips/>
  reports: Reports,
  rates: Rates,
  members: Members,
  mail: Mail,
  audit: Audit,
};

function signIn({ token = "" }) {
  setStaffToken(token.trim());
  return call("GET", `${API}/me`);
}

export function Staff() {
  const { data, error } = useData(`${API}/me`);
  return (
    <>
      <h1>Back office</h1>
      {error && (
        <section>
          <Form label="Sign in" fields={{ token: "password" }} send={signIn} />
        </section>
      )}
      {data && <Tabs base="/staff" tabs={TABS} />}
    </>
  );
}

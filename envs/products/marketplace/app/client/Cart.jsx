import { useEffect, useState } from "react";
import { call, money, site, useData } from "./api.js";
import { CardForm, useCards } from "./cards.jsx";
import { CouponCodes } from "./features/Coupons.jsx"; // <feature coupons/>
import { ProtectionChoice } from "./features/Protection.jsx"; // <feature protection/>
import { VoucherCode } from "./features/Vouchers.jsx"; // <feature vouchers/>
import { CreditChoice } from "./features/Wallet.jsx"; // <feature wallet/>
import { Action, Figures, Load, Problem, Table } from "./ui.jsx";

const AMOUNTS = [
  "goods",
  "discount",
  "shipping",
  "tax",
  "service_fee",
  "protection_fee", // <feature protection/>
  "total",
  "credit", // <feature wallet/>
];

export function Amounts({ of }) {
  const columns = AMOUNTS.filter((name) => of[name]).map(
    (name) => `${name}:money`,
  );
  return <Figures of={of} columns={columns.join(" ")} />;
}

function Checkout({ items }) {
  const [wish, setWish] = useState({ currency: site.currency });
  const [{ quote, error }, setQuote] = useState({});
  const rates = useData("/api/rates").data?.rates ?? {};
  const cards = useCards();
  const choose = (changes) => setWish({ ...wish, ...changes });

  useEffect(() => {
    let current = true;
    call("POST", "/api/quotes", wish).then(
      (answer) => current && setQuote({ quote: answer }),
      (refusal) => current && setQuote({ error: refusal }),
    );
    return () => {
      current = false;
    };
  }, [wish, items]);

  async function pay(method, key, stripe) {
    const order = await call(
      "POST",
      "/api/orders",
      { ...wish, ...method },
      key,
    );
    if (order.status === "requires_action") {
      await stripe.handleNextAction({ clientSecret: order.client_secret });
      await call("POST", `/api/orders/${order.id}/confirm`);
    }
    location.assign("/account");
  }

  return (
    <section>
      <div className="fields">
        <label>
          Currency
          <select onChange={({ target }) => choose({ currency: target.value })}>
            {[site.currency, ...Object.keys(rates)].map((code) => (
              <option key={code} value={code}>
                {code.toUpperCase()}
              </option>
            ))}
          </select>
        </label>
        {/* <feature coupons> */}
        <CouponCodes choose={choose} />
        {/* </feature> */}
        {/* <feature vouchers> */}
        <VoucherCode choose={choose} />
        {/* </feature> */}
        {/* <feature protection> */}
        <ProtectionChoice choose={choose} />
        {/* </feature> */}
        {/* <feature wallet> */}
        <CreditChoice choose={choose} />
        {/* </feature> */}
      </div>
      <Problem error={error} />
      {quote && <Amounts of={quote} />}
      {/* <feature wallet> */}
      {quote?.charged === 0 && (
        <Action label="Place order" work={(key) => pay({}, key)} />
      )}
      {/* </feature> */}
      {quote?.charged > 0 && (
        <CardForm
          label={`Pay ${money(quote.charged, quote.currency)}`}
          saved={cards}
          onCard={pay}
        />
      )}
    </section>
  );
}

export function Cart() {
  const remove = (item) => (
    <Action
      label="Remove"
      method="PUT"
      path={`/api/cart/${item.listing}`}
      body={{ quantity: 0 }}
    />
  );
  return (
    <Load path="/api/cart">
      {({ items }) => (
        <>
          <h1>Your cart</h1>
          <section>
            <Table
              rows={items}
              columns="title quantity price:money"
              actions={remove}
            />
          </section>
          {items.length > 0 && <Checkout items={items} />}
        </>
      )}
    </Load>
  );
}

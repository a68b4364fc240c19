import { useState } from "react";
import { call, money, site, useData, words } from "./api.js";
import { MakeOffer } from "./features/Offers.jsx"; // <feature offers/>
import { StartRepeat } from "./features/Repeats.jsx"; // <feature repeat_orders/>
import { Action, Load } from "./ui.jsx";

function Listing({ listing, cart }) {
  const inCart =
    cart?.items.find((item) => item.listing === listing.id)?.quantity ?? 0;
  const add = () =>
    cart
      ? call("PUT", `/api/cart/${listing.id}`, { quantity: inCart + 1 })
      : location.assign("/cart");
  return (
    <article>
      <p className="quiet">
        {words(listing.category)} · {listing.seller_name}
      </p>
      <h2>{listing.title}</h2>
      <p>
        <b>{money(listing.price)}</b>{" "}
        <span className="quiet">+ {money(listing.shipping)} shipping</span>
      </p>
      <div className="actions">
        <Action
          label={inCart ? `In your cart: ${inCart}` : "Add to cart"}
          work={add}
        />
        {/* <feature offers> */}
        {cart && <MakeOffer listing={listing} />}
        {/* </feature> */}
        {/* <feature repeat_orders> */}
        {cart && <StartRepeat listing={listing} />}
        {/* </feature> */}
      </div>
    </article>
  );
}

export function Shop() {
  const [filter, setFilter] = useState({ q: "", category: "" });
  const { data: cart } = useData("/api/cart");
  const change = ({ target }) =>
    setFilter({ ...filter, [target.name]: target.value });
  return (
    <>
      <h1>From independent makers</h1>
      <form onSubmit={(event) => event.preventDefault()}>
        <label>
          Search
          <input name="q" onChange={change} />
        </label>
        <label>
          Category
          <select name="category" onChange={change}>
            <option value="">All</option>
            {site.categories.map((name) => (
              <option key={name} value={name}>
                {words(name)}
              </option>
            ))}
          </select>
        </label>
      </form>
      <Load
        path={`/api/listings?${new URLSearchParams({ ...filter, q: filter.q.trim() })}`}
      >
        {({ data }) => (
          <div className="grid">
            {data.map((listing) => (
              <Listing key={listing.id} listing={listing} cart={cart} />
            ))}
          </div>
        )}
      </Load>
    </>
  );
}

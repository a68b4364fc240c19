import { call } from "../api.js";
import { useCards } from "../cards.jsx";
import { Action, Ask, List } from "../ui.jsx";

const COLUMNS = "title quantity unit_price:money expires_at:day status:badge";

export function MakeOffer({ listing }) {
  const card = useCards();
  async function send(body) {
    await call("POST", "/api/offers", { ...body, listing: listing.id });
    location.assign("/account/offers");
  }
  return (
    card.length > 0 && (
      <Ask
        label="Offer"
        fields={{ unit_price: "money", quantity: "number", card }}
        send={send}
      />
    )
  );
}

export function BuyersOffers() {
  const actions = (offer) => (
    <>
      {offer.status === "countered" && (
        <Action label="Accept" path={`/api/offers/${offer.id}/accept`} />
      )}
      {["open", "countered"].includes(offer.status) && (
        <Action label="Withdraw" path={`/api/offers/${offer.id}/withdraw`} />
      )}
    </>
  );
  return <List path="/api/offers" columns={COLUMNS} actions={actions} />;
}

export function SellersOffers() {
  function actions(offer) {
    const path = `/api/seller/offers/${offer.id}`;
    return (
      offer.status === "open" && (
        <>
          <Action label="Accept" path={`${path}/accept`} />
          <Ask
            label="Counter"
            path={`${path}/counter`}
            fields={{ unit_price: "money" }}
          />
          <Action label="Decline" path={`${path}/decline`} />
        </>
      )
    );
  }
  return <List path="/api/seller/offers" columns={COLUMNS} actions={actions} />;
}

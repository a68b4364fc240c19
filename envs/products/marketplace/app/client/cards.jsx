import {
  CardElement,
  Elements,
  useElements,
  useStripe,
} from "@stripe/react-stripe-js";
import { loadStripe } from "@stripe/stripe-js/pure";
import { useRef, useState } from "react";
import { site, useAction, useData, words } from "./api.js";
import { Problem } from "./ui.jsx";

/** The saved cards, as a form's choices. */
export function useCards() {
  const { data } = useData("/api/cards");
  return (data?.data ?? []).map((card) => [
    card.id,
    `${words(card.brand)} ending ${card.last4}`,
  ]);
}

function Entry({ label, saved, onCard }) {
  const stripe = useStripe();
  const elements = useElements();
  const [card, setCard] = useState("");
  const entered = useRef({});
  const { busy, error, run } = useAction();

  async function newMethod(key) {
    if (entered.current.key !== key) {
      const result = await stripe.createPaymentMethod({
        type: "card",
        card: elements.getElement(CardElement),
      });
      if (result.error) throw result.error;
      entered.current = { key, id: result.paymentMethod.id };
    }
    return entered.current.id;
  }

  function submit(event) {
    event.preventDefault();
    run(async (key) =>
      onCard(
        card ? { card } : { payment_method: await newMethod(key) },
        key,
        stripe,
      ),
    );
  }

  return (
    <form onSubmit={submit}>
      {saved.length > 0 && (
        <label>
          Pay with
          <select onChange={({ target }) => setCard(target.value)}>
            <option value="">A new card</option>
            {saved.map(([id, text]) => (
              <option key={id} value={id}>
                {text}
              </option>
            ))}
          </select>
        </label>
      )}
      {!card && <CardElement className="card-entry" />}
      <button className="primary" disabled={busy || !stripe}>
        {label}
      </button>
      <Problem error={error} />
    </form>
  );
}

export function CardForm(props) {
  const [stripe] = useState(() => loadStripe(site.publishable_key));
  return (
    <Elements stripe={stripe}>
      <Entry saved={[]} {...props} />
    </Elements>
  );
}

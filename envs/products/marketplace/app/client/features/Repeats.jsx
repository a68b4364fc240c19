import { call } from "../api.js";
import { useCards } from "../cards.jsx";
import { Action, Ask, List } from "../ui.jsx";

export function StartRepeat({ listing }) {
  const card = useCards();
  async function send(body) {
    await call("POST", "/api/repeats", { ...body, listing: listing.id });
    location.assign("/account/repeats");
  }
  return (
    card.length > 0 && (
      <Ask
        label="Every month"
        fields={{ quantity: "number", card }}
        send={send}
      />
    )
  );
}

export function Repeats() {
  const card = useCards();
  function actions(repeat) {
    const path = `/api/repeats/${repeat.id}`;
    return (
      repeat.status === "active" && (
        <>
          <Ask
            label="Change"
            method="PATCH"
            path={path}
            fields={{ quantity: "number", card }}
          />
          <Action label="Skip" path={`${path}/skip`} />
          <Action label="Stop" path={`${path}/stop`} />
        </>
      )
    );
  }
  return (
    <List
      path="/api/repeats"
      columns="title quantity next_at:day status:badge"
      actions={actions}
    />
  );
}

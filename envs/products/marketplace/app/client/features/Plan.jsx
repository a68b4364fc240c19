import { Action, Figures, Load } from "../ui.jsx";

const PATH = "/api/seller/plan";

export function Plan() {
  return (
    <Load path={PATH}>
      {(plan) => (
        <>
          <p>
            Pro sellers pay less commission and no parcel fee, and get their
            money sooner.
          </p>
          <Figures of={plan} columns="status:badge period_end:day" />
          {plan.status === "active" ? (
            <Action label="Leave" method="DELETE" path={PATH} />
          ) : (
            <Action label="Join" path={PATH} />
          )}
        </>
      )}
    </Load>
  );
}

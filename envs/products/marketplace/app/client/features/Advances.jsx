import { Figures, Form, Load, Table } from "../ui.jsx";

const PATH = "/api/seller/advances";

export function Advances() {
  return (
    <Load path={PATH}>
      {(advances) => (
        <>
          <Figures of={advances} columns="limit:money" />
          {advances.limit > 0 && (
            <Form
              label="Take an advance"
              path={PATH}
              fields={{ amount: "money" }}
            />
          )}
          <Table
            rows={advances.data}
            columns="amount:money fee:money outstanding:money due_at:day status:badge"
          />
        </>
      )}
    </Load>
  );
}

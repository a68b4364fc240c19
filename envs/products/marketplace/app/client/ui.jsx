import { useState } from "react";
import { call, day, money, useAction, useData, words } from "./api.js";

export function Problem({ error }) {
  return error ? <p role="alert">{error.message}</p> : null;
}

export function Load({ path, children }) {
  const { data, error } = useData(path);
  if (error) return <Problem error={error} />;
  return data ? children(data) : <p className="quiet">Loading…</p>;
}

export function Badge({ children }) {
  return <span className={`badge ${children}`}>{words(children)}</span>;
}

const CELLS = {
  text: (value) => String(value ?? ""),
  money: (value) => (value === null ? "" : money(value)),
  day,
  badge: (value) => <Badge>{value}</Badge>,
  yes: (value) => (value ? "Yes" : "No"),
};

function parseColumns(columns) {
  return columns.split(" ").map((column) => {
    const [path, type = "text"] = column.split(":");
    const names = path.split(".");
    const show = (row) =>
      CELLS[type](names.reduce((value, name) => value[name], row));
    return { title: words(names.at(-1).replace(/_at$/, "")), type, show };
  });
}

/** `columns` is like "title price:money status:badge". */
export function Table({ rows, columns, actions }) {
  if (rows.length === 0) return <p className="quiet">Nothing here yet.</p>;
  const parsed = parseColumns(columns);
  return (
    <div className="scroll">
      <table>
        <thead>
          <tr>
            {parsed.map(({ title, type }) => (
              <th key={title} className={type}>
                {title}
              </th>
            ))}
            {actions && <th />}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={row.id ?? index}>
              {parsed.map(({ title, type, show }) => (
                <td key={title} className={type}>
                  {show(row)}
                </td>
              ))}
              {actions && (
                <td>
                  <div className="actions">{actions(row)}</div>
                </td>
              )}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export function List({ path, ...table }) {
  return (
    <Load path={path}>{({ data }) => <Table rows={data} {...table} />}</Load>
  );
}

export function Figures({ of, columns }) {
  return (
    <dl className="figures">
      {parseColumns(columns).map(({ title, show }) => (
        <div key={title}>
          <dt>{title}</dt>
          <dd>{show(of)}</dd>
        </div>
      ))}
    </dl>
  );
}

export function Action({ label, path, method = "POST", body, work }) {
  const { busy, error, run } = useAction();
  return (
    <>
      <button
        disabled={busy}
        onClick={() => run(work ?? ((key) => call(method, path, body, key)))}
      >
        {label}
      </button>
      <Problem error={error} />
    </>
  );
}

const READERS = {
  text: (value) => value,
  number: Number,
  money: (value) => Math.round(Number(value) * 100),
  file: (value) => value,
};

function Field({ name, kind }) {
  if (Array.isArray(kind)) {
    const options = kind.map((each) =>
      Array.isArray(each) ? each : [each, words(each)],
    );
    return (
      <select name={name}>
        {options.map(([value, text]) => (
          <option key={value} value={value}>
            {text}
          </option>
        ))}
      </select>
    );
  }
  const type = kind === "money" ? "number" : kind;
  return <input name={name} type={type} step="0.01" />;
}

/** `fields` maps a name to "text", "number", "money", "file" or a list of choices. */
export function Form({ label, fields, path, method = "POST", send }) {
  const { busy, error, run } = useAction();
  function submit(event) {
    event.preventDefault();
    const form = event.currentTarget;
    const given = [...new FormData(form)].filter(([, value]) => value !== "");
    const body = Object.fromEntries(
      given.map(([name, value]) => [
        name,
        (READERS[fields[name]] ?? String)(value),
      ]),
    );
    run(async (key) => {
      await (send
        ? send(body, key)
        : call(method, path, body.file ?? body, key));
      form.reset();
    });
  }
  return (
    <form onSubmit={submit}>
      {Object.entries(fields).map(([name, kind]) => (
        <label key={name}>
          {words(name)}
          <Field name={name} kind={kind} />
        </label>
      ))}
      <button className="primary" disabled={busy}>
        {label}
      </button>
      <Problem error={error} />
    </form>
  );
}

export function Ask(form) {
  const [open, setOpen] = useState(false);
  return open ? (
    <Form {...form} />
  ) : (
    <button onClick={() => setOpen(true)}>{form.label}…</button>
  );
}

export function Tabs({ base, tabs }) {
  const names = Object.keys(tabs);
  const wanted = location.pathname.split("/")[2];
  const chosen = names.includes(wanted) ? wanted : names[0];
  const Tab = tabs[chosen];
  return (
    <>
      <nav className="tabs">
        {names.map((name) => (
          <a key={name} href={`${base}/${name}`} aria-current={name === chosen}>
            {words(name)}
          </a>
        ))}
      </nav>
      <section>
        <Tab />
      </section>
    </>
  );
}

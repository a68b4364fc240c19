import Database from "libsql";
import { env } from "./config.js";

const connection = new Database(env.databasePath);
connection.exec("PRAGMA busy_timeout = 5000");
connection.exec("PRAGMA journal_mode = WAL");
connection.exec("PRAGMA synchronous = OFF");

const statements = new Map();

function prepared(sql) {
  if (!statements.has(sql)) statements.set(sql, connection.prepare(sql));
  return statements.get(sql);
}

// The driver binds neither booleans nor undefined.
function bindable(value) {
  return typeof value === "boolean" ? Number(value) : (value ?? null);
}

export function all(sql, ...params) {
  return prepared(sql).all(params.map(bindable));
}

export function get(sql, ...params) {
  return all(sql, ...params)[0];
}

/** The first column of the first row, with 0 for NULL. */
export function number(sql, ...params) {
  return Object.values(get(sql, ...params) ?? {})[0] ?? 0;
}

export function exists(sql, ...params) {
  return get(sql, ...params) !== undefined;
}

/** Returns how many rows changed. */
export function run(sql, ...params) {
  return prepared(sql).run(params.map(bindable)).changes;
}

export function find(table, id) {
  return get(`SELECT * FROM ${table} WHERE id = ?`, id);
}

export function insert(table, row) {
  const columns = Object.keys(row);
  const marks = columns.map(() => "?").join(", ");
  run(
    `INSERT INTO ${table} (${columns.join(", ")}) VALUES (${marks})`,
    ...Object.values(row),
  );
  return row.id ? find(table, row.id) : row;
}

export function update(table, id, changes) {
  const columns = Object.keys(changes).filter(
    (name) => changes[name] !== undefined,
  );
  if (columns.length > 0) {
    const assignments = columns.map((name) => `${name} = ?`).join(", ");
    run(
      `UPDATE ${table} SET ${assignments} WHERE id = ?`,
      ...columns.map((name) => changes[name]),
      id,
    );
  }
  return find(table, id);
}

export function script(sql) {
  connection.exec(sql);
}

/** Runs `work` under the write lock. Inside another transaction it is a savepoint. */
export function transaction(work) {
  const nested = connection.inTransaction;
  connection.exec(nested ? "SAVEPOINT inner" : "BEGIN IMMEDIATE");
  try {
    const result = work();
    connection.exec(nested ? "RELEASE inner" : "COMMIT");
    return result;
  } catch (error) {
    connection.exec(nested ? "ROLLBACK TO inner; RELEASE inner" : "ROLLBACK");
    throw error;
  }
}

import { invalid } from "./errors.js";

const MOST_ROWS = 5000;

function splitRecords(source) {
  const records = [[]];
  let field = "";
  let quoted = false;
  for (let at = 0; at < source.length; at++) {
    const char = source[at];
    if (quoted && char === '"' && source[at + 1] === '"') {
      field += source[at++];
    } else if (char === '"' && (quoted || field.trim() === "")) {
      quoted = !quoted;
    } else if (!quoted && (char === "," || char === "\n")) {
      records.at(-1).push(field.trim());
      field = "";
      if (char === "\n") records.push([]);
    } else {
      field += char;
    }
  }
  if (quoted) throw invalid("A quoted field never ends.");
  records.at(-1).push(field.trim());
  return records.filter((record) => record.some((value) => value !== ""));
}

export function parseCsv(source, columns) {
  if (typeof source !== "string") throw invalid("Send the file as text/csv.");
  const [header = [], ...records] = splitRecords(source.replace(/^\uFEFF/, ""));
  const missing = columns.find((column) => !header.includes(column));
  if (missing) throw invalid(`The header has no ${missing}.`);
  if (records.length > MOST_ROWS)
    throw invalid(`A file has at most ${MOST_ROWS} rows.`);
  return records.map((record) =>
    Object.fromEntries(
      columns.map((column) => [column, record[header.indexOf(column)] ?? ""]),
    ),
  );
}

export function plainText(value) {
  return /^[=+\-@]/.test(value) ? `'${value}` : value;
}

function cell(value) {
  const written = String(value ?? "");
  return /[",\r\n]/.test(written)
    ? `"${written.replaceAll('"', '""')}"`
    : written;
}

export function sendCsv(res, filename, columns, rows) {
  const records = [
    columns,
    ...rows.map((row) => columns.map((column) => row[column])),
  ];
  res.attachment(filename);
  res.send(
    records.map((record) => `${record.map(cell).join(",")}\r\n`).join(""),
  );
}

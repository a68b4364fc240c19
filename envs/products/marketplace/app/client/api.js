import {
  createContext,
  useCallback,
  useContext,
  useEffect,
  useState,
} from "react";

const STAFF_TOKEN = "staff-token";

export const site = {};

/** Its `version` rises after every change, which makes each view load again. */
export const Changes = createContext(null);

export function setStaffToken(token) {
  sessionStorage.setItem(STAFF_TOKEN, token);
}

async function send(method, path, body, key) {
  const headers = {};
  const request = { method, headers };
  if (path.startsWith("/api/staff"))
    headers.Authorization = `Bearer ${sessionStorage.getItem(STAFF_TOKEN)}`;
  if (key) headers["Idempotency-Key"] = key;
  if (body instanceof File) {
    headers["Content-Type"] = "text/csv";
    request.body = body;
  } else if (body) {
    headers["Content-Type"] = "application/json";
    request.body = JSON.stringify(body);
  }
  const response = await fetch(path, request);
  if (response.ok) return response;
  const { error } = await response.json();
  throw Object.assign(new Error(error.message), { status: response.status });
}

export async function call(method, path, body, key) {
  return (await send(method, path, body, key)).json();
}

export async function download(path, filename) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await (await send("GET", path)).blob());
  link.download = filename;
  link.click();
  URL.revokeObjectURL(link.href);
}

export function useData(path) {
  const { version } = useContext(Changes);
  const [state, setState] = useState({});
  useEffect(() => {
    let current = true;
    call("GET", path).then(
      (data) => current && setState({ path, data }),
      (error) => current && setState({ path, error }),
    );
    return () => {
      current = false;
    };
  }, [path, version]);
  return state.path === path ? state : {};
}

/** Runs `work` with an idempotency key, which is kept while the outcome is unknown. */
export function useAction() {
  const { changed } = useContext(Changes);
  const [key, setKey] = useState(() => crypto.randomUUID());
  const [state, setState] = useState({});
  const run = useCallback(
    async (work) => {
      setState({ busy: true });
      try {
        await work(key);
        setKey(crypto.randomUUID());
        setState({ done: true });
      } catch (error) {
        if (error.status < 500) setKey(crypto.randomUUID());
        setState({ error });
      }
      changed();
    },
    [key, changed],
  );
  return { ...state, run };
}

export function money(amount, currency = site.currency) {
  const format = new Intl.NumberFormat("en", { style: "currency", currency });
  return format.format(
    amount / 10 ** format.resolvedOptions().maximumFractionDigits,
  );
}

export function day(time) {
  return time ? new Date(time * 1000).toISOString().slice(0, 10) : "";
}

export function words(name) {
  const spaced = name.replaceAll("_", " ");
  return spaced[0].toUpperCase() + spaced.slice(1);
}

import { randomUUID } from "node:crypto";

const BASE = "http://localhost:4242";

async function call(method, path, body, token) {
  const headers = { "Content-Type": "application/json" };
  if (token) headers.Authorization = `Bearer ${token}`;
  const request = { method, headers };
  if (body) request.body = JSON.stringify(body);
  const response = await fetch(BASE + path, request);
  const answer = await response.json();
  if (!response.ok) {
    console.error(`${method} ${path}: ${response.status} ${answer.error.code}`);
    process.exit(1);
  }
  return answer;
}

const email = `visitor-${randomUUID()}@example.com`;
const { token } = await call("POST", "/api/buyers", {
  email,
  name: "Passing Visitor",
  country: "US",
});
console.log("A buyer signed up");

const { data: listings } = await call("GET", "/api/listings");
const [listing] = listings.toSorted((a, b) => b.stock - a.stock);
await call("PUT", `/api/cart/${listing.id}`, { quantity: 1 }, token);
console.log("The cart has one item");

const quote = await call("POST", "/api/quotes", {}, token);
const order = await call(
  "POST",
  "/api/orders",
  { payment_method: "pm_card_visa" },
  token,
);
console.log(`The order is ${order.status}`);
console.log(
  order.total === quote.total
    ? "It cost what was quoted"
    : "It did not cost what was quoted",
);

// Sends each <form data-api="METHOD /path"> to the JSON API.
//   data-ask    a question to confirm first
//   data-also   a second call, with the same body
//   data-then   where to go afterwards; {id} is taken from the answer
//   data-show   or what to say, without leaving the page

let client;

export function stripe() {
  client ??= Stripe(document.body.dataset.stripeKey);
  return client;
}

// For each form that takes a payment: a function that gives its PaymentMethod's id, if any.
export const collectors = new Map();

const converters = {
  int: Number,
  money: (text) => Math.round(Number(text) * 100),
  time: (text) => Date.parse(`${text}Z`) / 1000,
};

function target(body, input) {
  const group = input.closest("[data-object]");
  if (!group) return body;
  body[group.dataset.object] ??= [{}];
  return body[group.dataset.object][0];
}

export function read(form) {
  const body = {};
  for (const input of form.querySelectorAll("input, select, textarea")) {
    const { list, key, id, ids, type } = input.dataset;
    if (list) {
      const quantity = Number(input.value);
      if (quantity > 0) (body[list] ??= []).push({ [key]: Number(id), quantity });
    } else if (ids) {
      if (input.checked) (body[ids] ??= []).push(Number(input.value));
    } else if (!input.name || (input.type === "radio" && !input.checked)) {
      continue;
    } else if (input.type === "checkbox") {
      target(body, input)[input.name] = input.checked;
    } else if (input.value.trim()) {
      target(body, input)[input.name] = (converters[type] ?? String)(input.value);
    }
  }
  return body;
}

export async function call(api, body) {
  const [method, path] = api.split(" ");
  const response = await fetch(path, {
    method,
    headers: { "Content-Type": "application/json", "X-Box-Office-Page": "1" },
    body: JSON.stringify(body),
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.message);
  return answer;
}

export function say(form, text, isError = false) {
  let note = form.querySelector(":scope > .answer");
  if (!note) {
    note = document.createElement("p");
    note.setAttribute("role", "alert");
    form.append(note);
  }
  note.className = isError ? "answer error" : "answer";
  note.textContent = text;
}

function fill(template, answer) {
  return template.replace(/\{(\w+)\}/g, (_, name) => answer[name]);
}

function offerCard(form, choice) {
  const field = choice.querySelector(".stripe-field");
  const saved = choice.querySelector(".use-saved");
  const tender = form.querySelector("[data-card-when]");
  const card = stripe().elements().create("card");
  card.mount(field);
  const update = () => {
    field.hidden = Boolean(saved?.checked || (tender && tender.value !== tender.dataset.cardWhen));
  };
  form.addEventListener("change", update);
  update();
  collectors.set(form, async () => {
    if (field.hidden) return undefined;
    const { paymentMethod, error } = await stripe().createPaymentMethod({ type: "card", card });
    if (error) throw new Error(error.message);
    return paymentMethod.id;
  });
}

async function send(form) {
  const body = read(form);
  if (!("free" in form.dataset)) body.payment_method = await collectors.get(form)?.();
  const answer = await call(form.dataset.api, body);
  if (form.dataset.also) await call(form.dataset.also, body);
  if (answer.client_secret) {
    const { error } = await stripe().handleNextAction({ clientSecret: answer.client_secret });
    if (error) throw new Error(error.message);
  }
  if (form.dataset.show) {
    form.reset();
    say(form, fill(form.dataset.show, answer));
  } else if (form.dataset.then) {
    location.assign(fill(form.dataset.then, answer));
  } else {
    location.reload();
  }
}

for (const form of document.querySelectorAll("form[data-api]")) {
  const choice = form.querySelector(".card-choice");
  if (choice) offerCard(form, choice);
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (form.dataset.ask && !confirm(form.dataset.ask)) return;
    const button = form.querySelector("button");
    button.disabled = true;
    try {
      await send(form);
    } catch (error) {
      say(form, error.message, true);
    } finally {
      button.disabled = false;
    }
  });
}

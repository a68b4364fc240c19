// Sends each form that has data-api="METHOD /path" to the API, as JSON.
//
//   data-confirm  asks first
//   data-next     goes there afterwards, in place of reloading
//   data-show     shows that field of the answer, or all of it for "*"
//   data-money    on an input: it is typed in major units

function minorUnits(text) {
  const match = /^(\d+)(?:[.,](\d{1,2}))?$/.exec(text);
  if (!match) {
    throw new Error(`"${text}" is not an amount. Write it like 12.50.`);
  }
  return Number(match[1]) * 100 + Number((match[2] ?? "").padEnd(2, "0"));
}

function valueOf(input) {
  if (input.type === "checkbox") {
    return input.checked;
  }
  const text = input.value.trim();
  if (text === "") {
    return null;
  }
  if ("money" in input.dataset) {
    return minorUnits(text);
  }
  return input.type === "number" ? Number(text) : text;
}

function bodyOf(form) {
  const named = [...form.elements].filter((input) => input.name);
  return Object.fromEntries(named.map((input) => [input.name, valueOf(input)]));
}

function say(form, text, isError) {
  const output = form.querySelector("output") ?? form.appendChild(document.createElement("output"));
  output.textContent = text;
  output.className = isError ? "error" : "";
}

async function send(form) {
  const [method, path] = form.dataset.api.split(" ");
  form.dataset.key ??= crypto.randomUUID();
  const response = await fetch(path, {
    method,
    headers: {
      "Content-Type": "application/json",
      "Idempotency-Key": form.dataset.key,
      "X-Requested-With": "fetch",
    },
    body: JSON.stringify(bodyOf(form)),
  });
  const answer = await response.json();
  if (!response.ok) {
    throw new Error(answer.error.message);
  }
  delete form.dataset.key;
  return answer;
}

function proceed(form, answer) {
  const { show, next } = form.dataset;
  if (show === "*") {
    say(form, JSON.stringify(answer, null, 2), false);
  } else if (show) {
    say(form, `Copy this ${show} now. It is shown only once: ${answer[show]}`, false);
  } else if (answer.url || next) {
    location.assign(answer.url ?? next);
  } else {
    location.reload();
  }
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!form.dataset.api) {
    return;
  }
  event.preventDefault();
  if (form.dataset.confirm && !confirm(form.dataset.confirm)) {
    return;
  }
  const button = form.querySelector("button");
  button.disabled = true;
  try {
    proceed(form, await send(form));
  } catch (error) {
    say(form, error.message, true);
  } finally {
    button.disabled = false;
  }
});

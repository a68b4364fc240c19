"use strict";

// Only what has changed is replaced, so a selection or a scrolled box elsewhere stays.
function update(shown, fresh) {
  for (const old of [...shown.children]) {
    if (!fresh.ownerDocument.getElementById(old.id)) old.remove();
  }
  [...fresh.children].forEach((part, place) => {
    const old = shown.children[place];
    if (old?.id !== part.id) shown.insertBefore(part, old ?? null);
    else if (!old.isEqualNode(part)) old.replaceWith(part);
  });
}

async function refresh() {
  const trouble = document.getElementById("trouble");
  try {
    const answer = await fetch("/");
    const text = await answer.text();
    trouble.textContent = answer.ok ? "" : text;
    if (answer.ok) {
      const fresh = new DOMParser().parseFromString(text, "text/html");
      update(document.querySelector("main"), fresh.querySelector("main"));
    }
  } catch {
    trouble.textContent = "stripe-gym watch has stopped. This is what it last showed.";
  }
  trouble.hidden = !trouble.textContent;
  setTimeout(refresh, 1500);
}

setTimeout(refresh, 1500);

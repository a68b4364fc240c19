
// Tells Stripe.js how tall the frame must be. An observer alone is silent while out of view.

function reportHeight() {
  const height = Math.ceil(document.documentElement.getBoundingClientRect().height);
  if (height) parent.postMessage({ type: "resize", height }, "*");
}

reportHeight();
new ResizeObserver(reportHeight).observe(document.documentElement);
document.querySelector(".challenge")?.scrollIntoView({ block: "nearest" });

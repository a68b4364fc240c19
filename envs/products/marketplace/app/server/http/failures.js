import { invalid, notFound, Refusal } from "../lib/errors.js";
import * as log from "../lib/log.js";
import { isStripeError } from "../lib/stripe.js";

function asRefusal(error, req) {
  if (error instanceof Refusal) return error;
  const where = { method: req.method, route: req.route?.path };
  if (isStripeError(error)) {
    log.warn("request.stripe_failed", error, where);
    return new Refusal(
      502,
      "stripe_unavailable",
      "Stripe did not answer. Please try again.",
    );
  }
  if (error.status >= 400 && error.status < 500)
    return invalid("The request could not be read.");
  if (error.code === "SQLITE_BUSY")
    return new Refusal(409, "busy", "Please try again.");
  log.error("request.crashed", error, where);
  return new Refusal(500, "internal", "Something went wrong on our side.");
}

export function handleUnknown() {
  throw notFound("route");
}

export function handleError(error, req, res, _next) {
  const { status, code, message } = asRefusal(error, req);
  res.status(status).json({ error: { code, message } });
}

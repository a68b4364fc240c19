package com.example.billing.webhooks;

import com.example.billing.App;
import com.example.billing.http.HttpError;
import com.example.billing.http.Json;
import com.example.billing.http.Request;
import com.example.billing.http.Response;
import com.stripe.exception.SignatureVerificationException;
import com.stripe.exception.StripeException;
import com.stripe.model.Event;
import com.stripe.net.Webhook;
import java.util.List;
import java.util.logging.Logger;

/** Takes Stripe's events. One that fails leaves nothing in the database, and is sent again. */
public final class WebhookRoute {
  private static final Logger LOG = Logger.getLogger(WebhookRoute.class.getName());

  private final App app;
  private final EventLog log;
  private final List<String> secrets;

  private WebhookRoute(App app) {
    this.app = app;
    this.log = new EventLog(app.database());
    this.secrets = app.settings().list("STRIPE_WEBHOOK_SECRETS");
  }

  public static void install(App app) {
    app.router().unprefixed("POST", "/webhooks/stripe", new WebhookRoute(app)::receive);
  }

  private Response receive(Request request) {
    Event event = verified(request);
    if (app.events().wants(event)) {
      try {
        app.database().inTransaction(() -> handleOnce(event));
      } catch (StripeException refusal) {
        LOG.warning(() -> event.getId() + " failed: " + refusal.getMessage());
        return Response.error(500, "try_again");
      }
    }
    return Response.ok(Json.object().with("received", true));
  }

  private void handleOnce(Event event) throws StripeException {
    if (log.add(event)) {
      app.events().publish(event);
    }
  }

  /** Each endpoint has a secret of its own, and so has one whose secret is being rolled. */
  private Event verified(Request request) {
    String signature = request.header("Stripe-Signature").orElse("");
    for (String secret : secrets) {
      try {
        return Webhook.constructEvent(request.body(), signature, secret);
      } catch (SignatureVerificationException | RuntimeException mismatch) {
        LOG.fine(mismatch::getMessage);
      }
    }
    throw HttpError.badRequest("bad_signature");
  }
}

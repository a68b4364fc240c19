package com.example.billing.subscriptions;

import com.example.billing.App;
import com.example.billing.http.Json;
import com.stripe.exception.StripeException;
import com.stripe.model.Charge;
import com.stripe.model.Event;
import com.stripe.model.Invoice;
import com.stripe.model.Refund;
import com.stripe.model.StripeObject;
import com.stripe.model.Subscription;
import com.stripe.net.RequestOptions;
import com.stripe.param.RefundCreateParams;

/** When a subscription ends early, refunds its last payment for the rest of the period. */
public final class Closings {
  private static final String KIND = "closing";

  private final App app;

  private Closings(App app) {
    this.app = app;
  }

  public static void install(App app) {
    app.events().on("customer.subscription.deleted", new Closings(app)::close);
    app.router().get("/subscriptions/{id}/closing", app.journal().lister(KIND));
  }

  private void close(Event event) throws StripeException {
    StripeObject object = event.getDataObjectDeserializer().getObject().orElse(null);
    if (object instanceof Subscription ended) {
      app.journal().add(KIND, ended.getId(), Json.object().with("refunded", refundRest(ended)));
    }
  }

  private static long refundRest(Subscription ended) throws StripeException {
    String chargeId = Invoice.retrieve(ended.getLatestInvoice()).getCharge();
    if (chargeId == null) {
      return 0;
    }
    long start = ended.getCurrentPeriodStart();
    long end = ended.getCurrentPeriodEnd();
    long paid = Charge.retrieve(chargeId).getAmountCaptured();
    long unused = paid * (end - ended.getEndedAt()) / (end - start);
    if (unused <= 0) {
      return 0;
    }
    RefundCreateParams params =
        RefundCreateParams.builder().setCharge(chargeId).setAmount(unused).build();
    RequestOptions once =
        RequestOptions.builder().setIdempotencyKey("closing-" + ended.getId()).build();
    return Refund.create(params, once).getAmount();
  }
}

package com.example.billing.payments;

import com.example.billing.App;
import com.example.billing.http.Json;
import com.stripe.exception.StripeException;
import com.stripe.model.Event;
import com.stripe.model.PaymentIntent;
import com.stripe.model.StripeObject;
import java.util.Optional;

/** Books each payment. One for an invoice earns no loyalty points, since plans have their own. */
public final class Sales {
  private static final String KIND = "sale";

  private final App app;

  private Sales(App app) {
    this.app = app;
  }

  public static void install(App app) {
    app.events().on("payment_intent.succeeded", new Sales(app)::book);
    app.router().get("/payments/{id}/sale", app.journal().lister(KIND));
  }

  private void book(Event event) throws StripeException {
    Optional<StripeObject> object = event.getDataObjectDeserializer().getObject();
    if (object.isEmpty()) {
      return;
    }
    PaymentIntent intent = (PaymentIntent) object.get();
    String invoice = intent.getInvoice();
    long points = intent.getAmountReceived() / app.settings().number("loyalty.amount_per_point");
    Json sale =
        Json.object()
            .with("amount", intent.getAmountReceived())
            .with("invoice", invoice)
            .with("points", invoice == null ? points : 0);
    app.journal().add(KIND, intent.getId(), sale);
  }
}

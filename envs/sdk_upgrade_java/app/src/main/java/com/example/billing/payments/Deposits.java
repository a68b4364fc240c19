package com.example.billing.payments;

import com.example.billing.App;
import com.example.billing.http.Json;
import com.example.billing.http.Request;
import com.example.billing.http.Response;
import com.stripe.exception.StripeException;
import com.stripe.model.PaymentIntent;
import com.stripe.param.PaymentIntentCreateParams;

/** Starts a deposit, which the kiosk's card form then confirms. */
public final class Deposits {
  private final App app;

  private Deposits(App app) {
    this.app = app;
  }

  public static void install(App app) {
    app.router().post("/members/{id}/deposits", new Deposits(app)::start);
  }

  private Response start(Request request) throws StripeException {
    PaymentIntentCreateParams params =
        PaymentIntentCreateParams.builder()
            .setCustomer(app.customerOf(request))
            .setAmount(request.count("amount"))
            .setCurrency(app.settings().text("currency"))
            .build();
    PaymentIntent intent = PaymentIntent.create(params);
    return Response.created(
        Json.object()
            .with("payment", intent.getId())
            .with("client_secret", intent.getClientSecret()));
  }
}

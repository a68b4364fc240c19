package com.example.billing.payments;

import com.example.billing.App;
import com.example.billing.http.Json;
import com.example.billing.http.Request;
import com.example.billing.http.Response;
import com.example.billing.text.Money;
import com.stripe.exception.StripeException;
import com.stripe.model.PaymentIntent;
import com.stripe.model.StripeError;

/** How far a payment has got, and why its last attempt failed if it did. */
public final class PaymentStatus {
  private PaymentStatus() {}

  public static void install(App app) {
    app.router().get("/payments/{id}/status", PaymentStatus::show);
  }

  private static Response show(Request request) throws StripeException {
    PaymentIntent intent = PaymentIntent.retrieve(request.id());
    return Response.ok(
        Json.object()
            .with("status", intent.getStatus())
            .with("amount", new Money(intent.getAmount(), intent.getCurrency()).label())
            .with("failure", reasonOf(intent.getLastPaymentError())));
  }

  /** The bank's own reason says more than Stripe's code, but not every failure has one. */
  private static String reasonOf(StripeError error) {
    if (error == null) {
      return null;
    }
    return error.getDeclineCode() != null ? error.getDeclineCode() : error.getCode();
  }
}

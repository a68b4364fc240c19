package com.example.billing.payments;

import com.example.billing.App;
import com.example.billing.http.Json;
import com.example.billing.http.Request;
import com.example.billing.http.Response;
import com.stripe.exception.StripeException;
import com.stripe.model.Refund;
import com.stripe.param.RefundCreateParams;

/** Lets staff give back a part of a payment. Each request is a refund of its own. */
public final class PartialRefunds {
  private PartialRefunds() {}

  public static void install(App app) {
    app.router().post("/payments/{id}/refund", PartialRefunds::refund);
  }

  private static Response refund(Request request) throws StripeException {
    RefundCreateParams params =
        RefundCreateParams.builder()
            .setPaymentIntent(request.id())
            .setAmount(request.count("amount"))
            .build();
    Refund refund = Refund.create(params);
    return Response.created(
        Json.object().with("refund", refund.getId()).with("amount", refund.getAmount()));
  }
}

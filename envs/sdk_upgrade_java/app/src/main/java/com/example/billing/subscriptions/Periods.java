package com.example.billing.subscriptions;

import com.example.billing.App;
import com.example.billing.http.Json;
import com.example.billing.http.Request;
import com.example.billing.http.Response;
import com.example.billing.text.Dates;
import com.stripe.exception.StripeException;
import com.stripe.model.Subscription;

/** The billing period that a subscription is in. */
public final class Periods {
  private Periods() {}

  public static void install(App app) {
    app.router().get("/subscriptions/{id}/period", Periods::show);
  }

  private static Response show(Request request) throws StripeException {
    Subscription subscription = Subscription.retrieve(request.id());
    return Response.ok(
        Json.object()
            .with("status", subscription.getStatus())
            .with("start", Dates.instant(subscription.getCurrentPeriodStart()))
            .with("end", Dates.instant(subscription.getCurrentPeriodEnd())));
  }
}

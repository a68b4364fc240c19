package com.example.billing.subscriptions;

import com.example.billing.App;
import com.example.billing.http.Json;
import com.example.billing.http.Request;
import com.example.billing.http.Response;
import com.stripe.exception.StripeException;
import com.stripe.model.Invoice;
import com.stripe.model.PaymentIntent;
import com.stripe.model.Subscription;
import com.stripe.param.SubscriptionCreateParams;
import java.util.List;

/** Starts a subscription. The browser pays its first invoice with the secret, if there is one. */
public final class SignUps {
  private static final List<String> EXPANDED = List.of("latest_invoice.payment_intent");

  private final App app;

  private SignUps(App app) {
    this.app = app;
  }

  public static void install(App app) {
    app.router().post("/members/{id}/subscriptions", new SignUps(app)::start);
  }

  private Response start(Request request) throws StripeException {
    SubscriptionCreateParams.Builder params =
        SubscriptionCreateParams.builder()
            .setCustomer(app.customerOf(request))
            .addItem(
                SubscriptionCreateParams.Item.builder().setPrice(request.text("price")).build())
            .setPaymentBehavior(SubscriptionCreateParams.PaymentBehavior.DEFAULT_INCOMPLETE)
            .addAllExpand(EXPANDED);
    request.optionalCount("trial_days").ifPresent(params::setTrialPeriodDays);
    Subscription subscription = Subscription.create(params.build());
    return Response.created(
        Json.object()
            .with("subscription", subscription.getId())
            .with("status", subscription.getStatus())
            .with("client_secret", secretOf(subscription.getLatestInvoiceObject())));
  }

  private static String secretOf(Invoice first) throws StripeException {
    PaymentIntent intent = first.getPaymentIntentObject();
    return intent == null ? null : intent.getClientSecret();
  }
}

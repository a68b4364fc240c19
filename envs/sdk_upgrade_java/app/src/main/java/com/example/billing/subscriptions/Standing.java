package com.example.billing.subscriptions;

import com.example.billing.App;
import com.example.billing.http.Json;
import com.example.billing.http.Request;
import com.example.billing.http.Response;
import com.example.billing.text.Dates;
import com.stripe.exception.StripeException;
import com.stripe.model.Subscription;
import com.stripe.model.SubscriptionItem;
import java.util.Set;

/** Whether a subscription lets its member in, and for how many seats. */
public final class Standing {
  private static final Set<String> IN_GOOD_STANDING = Set.of("active", "trialing", "past_due");

  private Standing() {}

  public static void install(App app) {
    app.router().get("/subscriptions/{id}/standing", Standing::show);
  }

  /** Over all of its items. */
  static long seatsOf(Subscription subscription) {
    return subscription.getItems().getData().stream()
        .mapToLong(SubscriptionItem::getQuantity)
        .sum();
  }

  private static Response show(Request request) throws StripeException {
    Subscription subscription = Subscription.retrieve(request.id());
    return Response.ok(
        Json.object()
            .with("has_access", IN_GOOD_STANDING.contains(subscription.getStatus()))
            .with("seats", seatsOf(subscription))
            .with("since", Dates.instant(subscription.getStartDate())));
  }
}

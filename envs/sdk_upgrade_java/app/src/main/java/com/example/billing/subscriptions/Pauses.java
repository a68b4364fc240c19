package com.example.billing.subscriptions;

import com.example.billing.App;
import com.example.billing.http.HttpError;
import com.example.billing.http.Json;
import com.example.billing.http.Request;
import com.example.billing.http.Response;
import com.stripe.exception.StripeException;
import com.stripe.model.Subscription;
import com.stripe.param.SubscriptionUpdateParams;

/** Lets a member stop paying for a while. The invoices of that time are voided. */
public final class Pauses {
  private Pauses() {}

  public static void install(App app) {
    app.router().post("/subscriptions/{id}/pause", Pauses::pause);
  }

  private static Response pause(Request request) throws StripeException {
    Subscription subscription = Subscription.retrieve(request.id());
    if (!"active".equals(subscription.getStatus())) {
      throw new HttpError(409, "not_active");
    }
    SubscriptionUpdateParams.PauseCollection voiding =
        SubscriptionUpdateParams.PauseCollection.builder()
            .setBehavior(SubscriptionUpdateParams.PauseCollection.Behavior.VOID)
            .build();
    subscription.update(SubscriptionUpdateParams.builder().setPauseCollection(voiding).build());
    return Response.ok(Json.object().with("paused", true));
  }
}

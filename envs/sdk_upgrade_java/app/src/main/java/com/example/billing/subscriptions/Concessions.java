package com.example.billing.subscriptions;

import com.example.billing.App;
import com.example.billing.http.Json;
import com.example.billing.http.Request;
import com.example.billing.http.Response;
import com.stripe.exception.StripeException;
import com.stripe.model.Subscription;
import java.util.HashMap;
import java.util.Map;

/** Lets staff give a subscription a coupon, in place of any that it has. */
public final class Concessions {
  private Concessions() {}

  public static void install(App app) {
    app.router().post("/subscriptions/{id}/coupon", Concessions::give);
  }

  private static Response give(Request request) throws StripeException {
    Map<String, Object> change = new HashMap<>();
    change.put("coupon", request.text("coupon"));
    Subscription changed = Subscription.retrieve(request.id()).update(change);
    return Response.ok(
        Json.object().with("subscription", changed.getId()).with("status", changed.getStatus()));
  }
}

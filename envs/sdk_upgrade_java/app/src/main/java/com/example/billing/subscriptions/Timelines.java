package com.example.billing.subscriptions;

import com.example.billing.App;
import com.example.billing.http.Json;
import com.example.billing.http.Request;
import com.example.billing.http.Response;
import com.example.billing.text.Dates;
import com.stripe.model.Subscription;
import java.util.List;

/** Each state that a subscription has been in, for support to look back on. */
public final class Timelines {
  private static final String KIND = "subscription";

  private final App app;

  private Timelines(App app) {
    this.app = app;
  }

  public static void install(App app) {
    Timelines timelines = new Timelines(app);
    app.events().on("customer.subscription.created", Subscription.class, timelines::record);
    app.events().on("customer.subscription.updated", Subscription.class, timelines::record);
    app.router().get("/subscriptions/{id}/timeline", timelines::show);
  }

  private void record(Subscription subscription) {
    app.snapshots().save(KIND, subscription.getId(), subscription);
  }

  private Response show(Request request) {
    List<Json> states =
        app.snapshots().load(KIND, request.id(), Subscription.class).stream()
            .map(Timelines::describe)
            .toList();
    return Response.ok(Json.object().with("states", states));
  }

  private static Json describe(Subscription then) {
    return Json.object()
        .with("status", then.getStatus())
        .with("seats", Standing.seatsOf(then))
        .with("paid_until", Dates.instant(then.getCurrentPeriodEnd()));
  }
}

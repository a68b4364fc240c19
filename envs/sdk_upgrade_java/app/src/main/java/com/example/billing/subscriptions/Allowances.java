package com.example.billing.subscriptions;

import com.example.billing.App;
import com.example.billing.http.Json;
import com.example.billing.text.Dates;
import com.example.billing.webhooks.Events;
import com.google.gson.Gson;
import com.google.gson.annotations.SerializedName;
import com.stripe.model.Event;

/** Grants a subscription its credits whenever a new billing period begins. */
public final class Allowances {
  private static final String KIND = "allowance";
  private static final Gson READER = new Gson();

  /** The little of a subscription that this needs. */
  private static final class Term {
    String id;

    @SerializedName("current_period_end")
    Long end;
  }

  private final App app;

  private Allowances(App app) {
    this.app = app;
  }

  public static void install(App app) {
    app.events().on("customer.subscription.updated", new Allowances(app)::grant);
    app.router().get("/subscriptions/{id}/allowances", app.journal().lister(KIND));
  }

  private void grant(Event event) {
    if (!Events.changed(event, "current_period_start")) {
      return;
    }
    Term term = READER.fromJson(event.getDataObjectDeserializer().getRawJson(), Term.class);
    Json allowance =
        Json.object()
            .with("credits", app.settings().number("allowance.credits"))
            .with("expires", Dates.instant(term.end));
    app.journal().add(KIND, term.id, allowance);
  }
}

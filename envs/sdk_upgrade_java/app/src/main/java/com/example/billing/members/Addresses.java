package com.example.billing.members;

import com.example.billing.App;
import com.example.billing.http.Json;
import com.example.billing.http.Request;
import com.example.billing.http.Response;
import com.example.billing.webhooks.Events;
import com.stripe.model.Customer;
import com.stripe.model.Event;
import java.util.List;

/** The email addresses that a member has changed to, which support checks a caller against. */
public final class Addresses {
  private static final String KIND = "customer";

  private final App app;

  private Addresses(App app) {
    this.app = app;
  }

  public static void install(App app) {
    Addresses addresses = new Addresses(app);
    app.events().on("customer.updated", addresses::remember);
    app.router().get("/members/{id}/addresses", addresses::list);
  }

  private void remember(Event event) {
    if (Events.changed(event, "email")) {
      Events.objectOf(event, Customer.class)
          .ifPresent(customer -> app.snapshots().save(KIND, customer.getId(), customer));
    }
  }

  private Response list(Request request) {
    List<String> emails =
        app.snapshots().load(KIND, app.customerOf(request), Customer.class).stream()
            .map(Customer::getEmail)
            .toList();
    return Response.ok(Json.object().with("emails", emails));
  }
}

package com.example.billing.members;

import com.example.billing.App;
import com.example.billing.http.Json;
import com.example.billing.http.Request;
import com.example.billing.http.Response;
import com.stripe.exception.StripeException;
import com.stripe.model.Customer;

/** How to reach a member. */
public final class Contacts {
  private final App app;

  private Contacts(App app) {
    this.app = app;
  }

  public static void install(App app) {
    app.router().get("/members/{id}/contact", new Contacts(app)::show);
  }

  private Response show(Request request) throws StripeException {
    Customer customer = Customer.retrieve(app.customerOf(request));
    return Response.ok(
        Json.object().with("name", customer.getName()).with("email", customer.getEmail()));
  }
}

package com.example.billing.invoices;

import com.example.billing.App;
import com.example.billing.http.Json;
import com.example.billing.http.Request;
import com.example.billing.http.Response;
import com.stripe.exception.StripeException;
import com.stripe.model.InvoiceItem;
import java.util.HashMap;
import java.util.Map;

/** Puts a one-off item on a member's next invoice. */
public final class Extras {
  private final App app;

  private Extras(App app) {
    this.app = app;
  }

  public static void install(App app) {
    app.router().post("/members/{id}/extras", new Extras(app)::add);
  }

  private Response add(Request request) throws StripeException {
    Map<String, Object> params = new HashMap<>();
    params.put("customer", app.customerOf(request));
    params.put("price", request.text("price"));
    params.put("quantity", request.count("quantity"));
    InvoiceItem item = InvoiceItem.create(params);
    return Response.created(
        Json.object().with("item", item.getId()).with("amount", item.getAmount()));
  }
}

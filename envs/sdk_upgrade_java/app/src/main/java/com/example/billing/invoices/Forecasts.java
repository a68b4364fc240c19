package com.example.billing.invoices;

import com.example.billing.App;
import com.example.billing.http.Json;
import com.example.billing.http.Request;
import com.example.billing.http.Response;
import com.example.billing.text.Money;
import com.stripe.exception.InvalidRequestException;
import com.stripe.exception.StripeException;
import com.stripe.model.Invoice;
import java.util.Map;

/** The next invoice that a member will get. */
public final class Forecasts {
  private final App app;

  private Forecasts(App app) {
    this.app = app;
  }

  public static void install(App app) {
    app.router().get("/members/{id}/next-invoice", new Forecasts(app)::show);
  }

  private Response show(Request request) throws StripeException {
    Invoice next = nextInvoice(app.customerOf(request));
    return Response.ok(Json.object().with("next", next == null ? null : describe(next)));
  }

  private static Invoice nextInvoice(String customer) throws StripeException {
    try {
      return Invoice.upcoming(Map.<String, Object>of("customer", customer));
    } catch (InvalidRequestException refusal) {
      if ("invoice_upcoming_none".equals(refusal.getCode())) {
        return null;
      }
      throw refusal;
    }
  }

  private static Json describe(Invoice next) {
    return Json.object()
        .with("subscription", next.getSubscription())
        .with("total", new Money(next.getTotal(), next.getCurrency()).label());
  }
}

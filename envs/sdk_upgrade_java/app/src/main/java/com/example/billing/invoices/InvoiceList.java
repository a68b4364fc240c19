package com.example.billing.invoices;

import com.example.billing.App;
import com.example.billing.http.Json;
import com.example.billing.http.Request;
import com.example.billing.http.Response;
import com.example.billing.text.Dates;
import com.example.billing.text.Money;
import com.stripe.exception.StripeException;
import com.stripe.model.Invoice;
import com.stripe.param.InvoiceListParams;
import java.util.List;

/** A member's latest invoices, for the account page. */
public final class InvoiceList {
  private final App app;

  private InvoiceList(App app) {
    this.app = app;
  }

  public static void install(App app) {
    app.router().get("/members/{id}/invoices", new InvoiceList(app)::list);
  }

  private Response list(Request request) throws StripeException {
    InvoiceListParams params =
        InvoiceListParams.builder()
            .setCustomer(app.customerOf(request))
            .setLimit(app.settings().number("invoices.shown"))
            .build();
    List<Json> invoices =
        Invoice.list(params).getData().stream().map(InvoiceList::describe).toList();
    return Response.ok(Json.object().with("invoices", invoices));
  }

  private static Json describe(Invoice invoice) {
    return Json.object()
        .with("id", invoice.getId())
        .with("day", Dates.day(invoice.getCreated()))
        .with("status", invoice.getStatus())
        .with("total", new Money(invoice.getTotal(), invoice.getCurrency()).label());
  }
}

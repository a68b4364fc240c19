package com.example.billing.invoices;

import com.example.billing.App;
import com.example.billing.http.HttpError;
import com.example.billing.http.Json;
import com.example.billing.http.Request;
import com.example.billing.http.Response;
import com.stripe.model.Invoice;
import com.stripe.model.InvoiceLineItem;

/** Each invoice as it was issued, which we must be able to show for ten years. */
public final class Archive {
  private static final String KIND = "invoice";

  private final App app;

  private Archive(App app) {
    this.app = app;
  }

  public static void install(App app) {
    Archive archive = new Archive(app);
    app.events().on("invoice.finalized", Invoice.class, archive::keep);
    app.router().get("/invoices/{id}/as-issued", archive::show);
  }

  private void keep(Invoice invoice) {
    app.snapshots().save(KIND, invoice.getId(), invoice);
  }

  private Response show(Request request) {
    Invoice issued =
        app.snapshots().load(KIND, request.id(), Invoice.class).stream()
            .findFirst()
            .orElseThrow(() -> HttpError.notFound("not_archived"));
    return Response.ok(
        Json.object()
            .with("number", issued.getNumber())
            .with("status", issued.getStatus())
            .with("subscription", issued.getSubscription())
            .with("total", issued.getTotal())
            .with("tax", issued.getTax())
            .with("lines", issued.getLines().getData().stream().map(Archive::describe).toList()));
  }

  private static Json describe(InvoiceLineItem line) {
    return Json.object()
        .with("amount", line.getAmount())
        .with("price", line.getPrice().getId())
        .with("proration", line.getProration());
  }
}

package com.example.billing.invoices;

import com.example.billing.App;
import com.example.billing.http.Json;
import com.example.billing.http.Request;
import com.example.billing.http.Response;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.stripe.model.CreditNote;
import java.util.List;

/** The credit notes of an invoice as they were issued, for the tax return. */
public final class Credits {
  private static final String KIND = "credit_note";

  private final App app;

  private Credits(App app) {
    this.app = app;
  }

  public static void install(App app) {
    Credits credits = new Credits(app);
    app.events().on("credit_note.created", CreditNote.class, credits::keep);
    app.router().get("/invoices/{id}/credits", credits::list);
  }

  private void keep(CreditNote note) {
    app.snapshots().save(KIND, note.getInvoice(), note);
  }

  private Response list(Request request) {
    List<Json> notes =
        app.snapshots().load(KIND, request.id(), JsonObject.class).stream()
            .map(Credits::describe)
            .toList();
    return Response.ok(Json.object().with("notes", notes));
  }

  private static Json describe(JsonObject note) {
    return Json.object()
        .with("number", Json.at(note, "number"))
        .with("total", Json.at(note, "total"))
        .with("tax", sum(Json.at(note, "tax_amounts")))
        .with("refund", Json.at(note, "refund"));
  }

  private static long sum(JsonElement taxes) {
    long sum = 0;
    if (taxes.isJsonArray()) {
      for (JsonElement tax : taxes.getAsJsonArray()) {
        sum += Json.at(tax, "amount").getAsLong();
      }
    }
    return sum;
  }
}

package com.example.billing.invoices;

import com.example.billing.App;
import com.example.billing.http.Json;
import com.example.billing.http.Request;
import com.example.billing.http.Response;
import com.google.gson.JsonElement;
import com.google.gson.JsonParser;
import com.stripe.exception.StripeException;
import com.stripe.model.Invoice;
import com.stripe.param.InvoiceListParams;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A member's invoices, in the columns that our accountant has chosen in the settings. */
public final class Exports {
  private static final long PAGE = 100;

  private final App app;
  private final Map<String, String> pathsByHeading = new LinkedHashMap<>();

  private Exports(App app) {
    this.app = app;
    for (String column : app.settings().list("export.columns")) {
      String[] headingAndPath = column.split(":", 2);
      pathsByHeading.put(headingAndPath[0], headingAndPath[1]);
    }
  }

  public static void install(App app) {
    app.router().get("/members/{id}/export", new Exports(app)::export);
  }

  private Response export(Request request) throws StripeException {
    InvoiceListParams params =
        InvoiceListParams.builder().setCustomer(app.customerOf(request)).setLimit(PAGE).build();
    List<Json> rows = new ArrayList<>();
    for (Invoice invoice : Invoice.list(params).autoPagingIterable()) {
      if (!"draft".equals(invoice.getStatus())) {
        rows.add(rowOf(JsonParser.parseString(invoice.toJson())));
      }
    }
    return Response.ok(Json.object().with("rows", rows));
  }

  private Json rowOf(JsonElement invoice) {
    Json row = Json.object();
    pathsByHeading.forEach((heading, path) -> row.with(heading, Json.at(invoice, path)));
    return row;
  }
}

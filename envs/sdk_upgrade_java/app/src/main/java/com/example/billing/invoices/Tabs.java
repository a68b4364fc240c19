package com.example.billing.invoices;

import com.example.billing.App;
import com.example.billing.db.Row;
import com.example.billing.http.Json;
import com.example.billing.http.Request;
import com.example.billing.http.Response;
import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.ToNumberPolicy;
import com.google.gson.reflect.TypeToken;
import com.stripe.exception.InvalidRequestException;
import com.stripe.exception.StripeException;
import com.stripe.model.InvoiceItem;
import com.stripe.net.RequestOptions;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.logging.Logger;

/** A member's tab: the front desk adds to it, and billing it sends what is open to Stripe. */
public final class Tabs {
  private static final Logger LOG = Logger.getLogger(Tabs.class.getName());
  private static final Type PARAMS = new TypeToken<Map<String, Object>>() {}.getType();
  private static final Gson READER =
      new GsonBuilder().setObjectToNumberStrategy(ToNumberPolicy.LONG_OR_DOUBLE).create();

  private final App app;

  private Tabs(App app) {
    this.app = app;
  }

  public static void install(App app) {
    Tabs tabs = new Tabs(app);
    app.router().post("/members/{id}/tab", tabs::add);
    app.router().post("/members/{id}/tab/bill", tabs::bill);
  }

  private Response add(Request request) {
    String customer = app.customerOf(request);
    Json params =
        Json.object()
            .with("customer", customer)
            .with("price", request.text("price"))
            .with("quantity", request.count("quantity"));
    String sql = "INSERT INTO tab_lines (customer, params) VALUES (?, ?)";
    app.database().update(sql, customer, params.toString());
    return Response.created(Json.object().with("open", openLines(customer).size()));
  }

  private synchronized Response bill(Request request) throws StripeException {
    List<Long> billed = new ArrayList<>();
    int refused = 0;
    for (Row line : openLines(app.customerOf(request))) {
      try {
        billed.add(send(line).getAmount());
        close(line, "billed");
      } catch (InvalidRequestException refusal) {
        LOG.warning(() -> "Line " + line.number("id") + " was refused: " + refusal.getMessage());
        close(line, "refused");
        refused++;
      }
    }
    return Response.ok(Json.object().with("billed", billed).with("refused", refused));
  }

  private static InvoiceItem send(Row line) throws StripeException {
    Map<String, Object> params = READER.fromJson(line.text("params"), PARAMS);
    String key = "tab-" + line.text("customer") + "-" + line.number("id");
    return InvoiceItem.create(params, RequestOptions.builder().setIdempotencyKey(key).build());
  }

  private List<Row> openLines(String customer) {
    String sql = "SELECT * FROM tab_lines WHERE customer = ? AND state = 'open' ORDER BY id";
    return app.database().query(sql, customer);
  }

  private void close(Row line, String state) {
    app.database().update("UPDATE tab_lines SET state = ? WHERE id = ?", state, line.number("id"));
  }
}

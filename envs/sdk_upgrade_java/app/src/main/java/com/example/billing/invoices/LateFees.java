package com.example.billing.invoices;

import com.example.billing.App;
import com.example.billing.http.Json;
import com.stripe.exception.StripeException;
import com.stripe.model.Invoice;
import com.stripe.model.InvoiceItem;
import com.stripe.model.Price;
import com.stripe.net.RequestOptions;
import com.stripe.param.InvoiceItemCreateParams;
import java.util.List;
import java.util.Map;

/** Records each failed payment of an invoice. A subscription's first failure costs a fee. */
public final class LateFees {
  private static final String KIND = "failure";

  private final App app;

  private LateFees(App app) {
    this.app = app;
  }

  public static void install(App app) {
    app.events().on("invoice.payment_failed", Invoice.class, new LateFees(app)::record);
    app.router().get("/invoices/{id}/failures", app.journal().lister(KIND));
  }

  private void record(Invoice invoice) throws StripeException {
    String subscription = invoice.getSubscription();
    boolean isFirst = app.journal().entries(KIND, invoice.getId()).isEmpty();
    Json failure =
        Json.object()
            .with("subscription", subscription)
            .with("payment", invoice.getPaymentIntent())
            .with("owed", invoice.getAmountRemaining())
            .with("fee", subscription != null && isFirst ? billFee(invoice) : 0);
    app.journal().add(KIND, invoice.getId(), failure);
  }

  private long billFee(Invoice invoice) throws StripeException {
    List<String> key = List.of(app.settings().text("late_fee.lookup_key"));
    Map<String, Object> named = Map.of("lookup_keys", key);
    String price = Price.list(named).getData().get(0).getId();
    InvoiceItemCreateParams fee =
        InvoiceItemCreateParams.builder()
            .setCustomer(invoice.getCustomer())
            .setPrice(price)
            .build();
    RequestOptions once =
        RequestOptions.builder().setIdempotencyKey("late-fee-" + invoice.getId()).build();
    return InvoiceItem.create(fee, once).getAmount();
  }
}

package com.example.billing.invoices;

import com.example.billing.App;
import com.example.billing.http.Json;
import com.example.billing.http.Request;
import com.example.billing.http.Response;
import com.stripe.exception.StripeException;
import com.stripe.model.Invoice;
import com.stripe.model.PaymentIntent;
import com.stripe.param.InvoiceRetrieveParams;

/** Whether an invoice is paid, and how far its own payment has got. */
public final class Settlements {
  private static final InvoiceRetrieveParams WITH_PAYMENT =
      InvoiceRetrieveParams.builder().addExpand("payment_intent").build();

  private Settlements() {}

  public static void install(App app) {
    app.router().get("/invoices/{id}/payment", Settlements::show);
  }

  private static Response show(Request request) throws StripeException {
    Invoice invoice = Invoice.retrieve(request.id(), WITH_PAYMENT, null);
    PaymentIntent intent = invoice.getPaymentIntentObject();
    return Response.ok(
        Json.object()
            .with("paid", invoice.getPaid())
            .with("payment", intent == null ? null : describe(intent)));
  }

  private static Json describe(PaymentIntent intent) {
    return Json.object()
        .with("id", intent.getId())
        .with("status", intent.getStatus())
        .with("amount", intent.getAmount());
  }
}

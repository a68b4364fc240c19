package com.example.billing.invoices;

import com.example.billing.App;
import com.example.billing.http.HttpError;
import com.example.billing.http.Json;
import com.example.billing.http.Request;
import com.example.billing.http.Response;
import com.stripe.exception.StripeException;
import com.stripe.model.Invoice;
import com.stripe.model.Refund;
import com.stripe.param.RefundCreateParams;

/** Gives back what an invoice's own payment took. Staff refund any other payment by its id. */
public final class Reversals {
  private Reversals() {}

  public static void install(App app) {
    app.router().post("/invoices/{id}/reversal", Reversals::reverse);
  }

  private static Response reverse(Request request) throws StripeException {
    Invoice invoice = Invoice.retrieve(request.id());
    String charge = invoice.getCharge();
    if (!"paid".equals(invoice.getStatus()) || charge == null) {
      throw new HttpError(409, "nothing_to_refund");
    }
    Refund refund = Refund.create(RefundCreateParams.builder().setCharge(charge).build());
    return Response.created(
        Json.object().with("refund", refund.getId()).with("amount", refund.getAmount()));
  }
}

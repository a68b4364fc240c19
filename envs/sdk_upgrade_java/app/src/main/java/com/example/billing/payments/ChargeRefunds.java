package com.example.billing.payments;

import com.example.billing.App;
import com.example.billing.http.Json;
import com.example.billing.http.Request;
import com.example.billing.http.Response;
import com.stripe.exception.StripeException;
import com.stripe.model.Charge;
import com.stripe.model.Refund;
import java.util.ArrayList;
import java.util.List;

/** What has been refunded of a charge, newest first. */
public final class ChargeRefunds {
  private ChargeRefunds() {}

  public static void install(App app) {
    app.router().get("/charges/{id}/refunds", ChargeRefunds::list);
  }

  private static Response list(Request request) throws StripeException {
    Charge charge = Charge.retrieve(request.id());
    List<Json> refunds = new ArrayList<>();
    for (Refund refund : refundsOf(charge)) {
      refunds.add(Json.object().with("id", refund.getId()).with("amount", refund.getAmount()));
    }
    return Response.ok(
        Json.object().with("refunded", charge.getAmountRefunded()).with("refunds", refunds));
  }

  private static Iterable<Refund> refundsOf(Charge charge) throws StripeException {
    return charge.getRefunds() == null ? List.of() : charge.getRefunds().autoPagingIterable();
  }
}

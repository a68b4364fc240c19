package com.example.billing.payments;

import com.example.billing.App;
import com.example.billing.http.Json;
import com.example.billing.text.Money;
import com.stripe.exception.StripeException;
import com.stripe.model.Charge;
import com.stripe.model.Refund;
import java.util.Optional;

/** Notes each refund, wherever it was made, so that the mailer can tell the member. */
public final class RefundNotices {
  private static final String KIND = "refund_notice";

  private final App app;

  private RefundNotices(App app) {
    this.app = app;
  }

  public static void install(App app) {
    app.events().on("charge.refunded", Charge.class, new RefundNotices(app)::note);
    app.router().get("/charges/{id}/notices", app.journal().lister(KIND));
  }

  private void note(Charge charge) throws StripeException {
    Optional<Refund> newest =
        Optional.ofNullable(charge.getRefunds()).flatMap(all -> all.getData().stream().findFirst());
    newest.ifPresent(refund -> app.journal().add(KIND, charge.getId(), describe(charge, refund)));
  }

  private static Json describe(Charge charge, Refund refund) {
    return Json.object()
        .with("refund", refund.getId())
        .with("amount", new Money(refund.getAmount(), refund.getCurrency()).label())
        .with("left", charge.getAmount() - charge.getAmountRefunded());
  }
}

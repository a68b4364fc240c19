package com.example.billing.subscriptions;

import com.example.billing.App;
import com.example.billing.catalog.CouponTerms;
import com.example.billing.http.Json;
import com.example.billing.text.Dates;
import com.stripe.exception.StripeException;
import com.stripe.model.Discount;

/** Every coupon that a subscription has been given, for marketing's reports. */
public final class Offers {
  private static final String KIND = "offer";

  private final App app;

  private Offers(App app) {
    this.app = app;
  }

  public static void install(App app) {
    app.events().on("customer.discount.created", Discount.class, new Offers(app)::record);
    app.router().get("/subscriptions/{id}/offers", app.journal().lister(KIND));
  }

  private void record(Discount discount) throws StripeException {
    if (discount.getSubscription() == null) {
      return;
    }
    Json offer =
        Json.object()
            .with("coupon", CouponTerms.of(discount.getCoupon()))
            .with("from", Dates.day(discount.getStart()));
    app.journal().add(KIND, discount.getSubscription(), offer);
  }
}

package com.example.billing.subscriptions;

import com.example.billing.App;
import com.example.billing.catalog.CouponTerms;
import com.example.billing.http.Json;
import com.example.billing.http.Request;
import com.example.billing.http.Response;
import com.example.billing.text.Dates;
import com.stripe.exception.StripeException;
import com.stripe.model.Discount;
import com.stripe.model.Subscription;

/** The discount that the account page shows beside a subscription. */
public final class Discounts {
  private Discounts() {}

  public static void install(App app) {
    app.router().get("/subscriptions/{id}/discount", Discounts::show);
  }

  private static Response show(Request request) throws StripeException {
    Discount discount = Subscription.retrieve(request.id()).getDiscount();
    if (discount == null) {
      return Response.ok(Json.object().with("coupon", null).with("until", null));
    }
    return Response.ok(
        Json.object()
            .with("coupon", CouponTerms.of(discount.getCoupon()))
            .with("until", Dates.day(discount.getEnd())));
  }
}

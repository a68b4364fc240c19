package com.example.billing.catalog;

import com.example.billing.App;
import com.example.billing.http.Json;
import com.example.billing.http.Response;
import com.stripe.model.Coupon;

/** What a coupon takes off, in the form that all our routes share. */
public final class CouponTerms {
  private CouponTerms() {}

  public static void install(App app) {
    app.router()
        .get("/coupons/{id}/terms", request -> Response.ok(of(Coupon.retrieve(request.id()))));
  }

  /** No coupon gives null. */
  public static Json of(Coupon coupon) {
    if (coupon == null) {
      return null;
    }
    return Json.object()
        .with("name", coupon.getName())
        .with("percent_off", coupon.getPercentOff())
        .with("amount_off", coupon.getAmountOff());
  }
}

package com.example.billing.catalog;

import com.example.billing.App;
import com.example.billing.http.Json;
import com.example.billing.http.Request;
import com.example.billing.http.Response;
import com.stripe.exception.StripeException;
import com.stripe.model.PromotionCode;

/** What a promotion code takes off. */
public final class Promotions {
  private Promotions() {}

  public static void install(App app) {
    app.router().get("/promotions/{id}/terms", Promotions::show);
  }

  private static Response show(Request request) throws StripeException {
    PromotionCode code = PromotionCode.retrieve(request.id());
    return Response.ok(
        Json.object()
            .with("code", code.getCode())
            .with("coupon", CouponTerms.of(code.getCoupon())));
  }
}

package com.example.billing.http;

import com.stripe.exception.StripeException;

/** A status and a JSON body. */
public record Response(int status, Json body) {
  public static Response ok(Json body) {
    return new Response(200, body);
  }

  public static Response created(Json body) {
    return new Response(201, body);
  }

  public static Response error(int status, String code) {
    return new Response(status, Json.object().with("error", code));
  }

  /** Stripe's messages can quote a key, so only its status and its code are passed on. */
  static Response of(StripeException refusal) {
    Integer status = refusal.getStatusCode();
    if (status == null || status < 400 || status >= 500) {
      return error(502, "stripe_unavailable");
    }
    return error(status, refusal.getCode());
  }
}

package com.example.billing.http;

import com.stripe.exception.StripeException;

/** Answers the requests of one route. */
@FunctionalInterface
public interface Handler {
  Response handle(Request request) throws StripeException;
}

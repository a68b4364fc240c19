package com.example.billing;

import com.example.billing.http.Json;
import com.example.billing.http.Response;

/** What the load balancer asks. It never calls Stripe, so an outage there takes no node out. */
final class Health {
  private Health() {}

  static void install(App app) {
    app.router().unprefixed("GET", "/health", request -> check(app));
  }

  private static Response check(App app) {
    boolean hasDatabase = app.database().first("SELECT 1 AS one").isPresent();
    return Response.ok(Json.object().with("ok", hasDatabase));
  }
}

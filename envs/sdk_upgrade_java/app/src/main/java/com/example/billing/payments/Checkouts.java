package com.example.billing.payments;

import com.example.billing.App;
import com.example.billing.http.Json;
import com.example.billing.http.Request;
import com.example.billing.http.Response;
import com.stripe.exception.StripeException;
import com.stripe.model.checkout.Session;

/** Tells the app how to take a member back into a checkout that they left. */
public final class Checkouts {
  private Checkouts() {}

  public static void install(App app) {
    app.router().get("/checkouts/{id}/resume", Checkouts::resume);
  }

  private static Response resume(Request request) throws StripeException {
    Session session = Session.retrieve(request.id());
    String mode = session.getUiMode();
    boolean isInOurPage = "embedded".equals(mode);
    return Response.ok(
        Json.object()
            .with("status", session.getStatus())
            .with("mode", mode)
            .with("resume_with", isInOurPage ? session.getClientSecret() : session.getUrl()));
  }
}

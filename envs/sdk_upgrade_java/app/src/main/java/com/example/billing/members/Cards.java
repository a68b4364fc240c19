package com.example.billing.members;

import com.example.billing.App;
import com.example.billing.http.Json;
import com.example.billing.http.Request;
import com.example.billing.http.Response;
import com.stripe.exception.StripeException;
import com.stripe.model.Customer;
import com.stripe.model.PaymentMethod;
import com.stripe.param.PaymentMethodListParams;
import java.util.ArrayList;
import java.util.List;

/** The cards that a member has saved. */
public final class Cards {
  private final App app;

  private Cards(App app) {
    this.app = app;
  }

  public static void install(App app) {
    app.router().get("/members/{id}/cards", new Cards(app)::list);
  }

  private Response list(Request request) throws StripeException {
    Customer customer = Customer.retrieve(app.customerOf(request));
    String preferred = customer.getInvoiceSettings().getDefaultPaymentMethod();
    PaymentMethodListParams params =
        PaymentMethodListParams.builder()
            .setCustomer(customer.getId())
            .setType(PaymentMethodListParams.Type.CARD)
            .build();
    List<Json> cards = new ArrayList<>();
    for (PaymentMethod method : PaymentMethod.list(params).autoPagingIterable()) {
      cards.add(describe(method.getCard()).with("default", method.getId().equals(preferred)));
    }
    return Response.ok(Json.object().with("cards", cards));
  }

  private static Json describe(PaymentMethod.Card card) {
    return Json.object()
        .with("brand", card.getBrand())
        .with("last4", card.getLast4())
        .with("expires", card.getExpMonth() + "/" + card.getExpYear());
  }
}

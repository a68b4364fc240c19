package com.example.billing.members;

import com.example.billing.App;
import com.example.billing.http.Json;
import com.example.billing.http.Request;
import com.example.billing.http.Response;
import com.example.billing.text.Dates;
import com.stripe.exception.StripeException;
import com.stripe.model.Customer;
import com.stripe.model.CustomerBalanceTransaction;
import com.stripe.param.CustomerBalanceTransactionsParams;
import java.util.List;

/** The credit that comes off a member's next invoices. Stripe counts credit as negative. */
public final class Balances {
  private static final long SHOWN = 10;

  private final App app;

  private Balances(App app) {
    this.app = app;
  }

  public static void install(App app) {
    app.router().get("/members/{id}/credit", new Balances(app)::show);
  }

  private Response show(Request request) throws StripeException {
    Customer customer = Customer.retrieve(app.customerOf(request));
    CustomerBalanceTransactionsParams latest =
        CustomerBalanceTransactionsParams.builder().setLimit(SHOWN).build();
    List<Json> changes =
        customer.balanceTransactions(latest).getData().stream().map(Balances::describe).toList();
    return Response.ok(
        Json.object().with("credit", -customer.getBalance()).with("changes", changes));
  }

  private static Json describe(CustomerBalanceTransaction change) {
    return Json.object()
        .with("day", Dates.day(change.getCreated()))
        .with("amount", -change.getAmount())
        .with("type", change.getType());
  }
}

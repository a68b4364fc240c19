package com.example.billing.catalog;

import com.example.billing.App;
import com.example.billing.http.Json;
import com.example.billing.http.Request;
import com.example.billing.http.Response;
import com.example.billing.text.Money;
import com.stripe.exception.StripeException;
import com.stripe.model.Price;
import com.stripe.model.Product;
import com.stripe.param.PriceListParams;
import java.util.ArrayList;
import java.util.List;

/** What a product costs. */
public final class Prices {
  private static final long PAGE = 100;

  private Prices() {}

  public static void install(App app) {
    app.router().get("/products/{id}/prices", Prices::list);
  }

  private static Response list(Request request) throws StripeException {
    Product product = Product.retrieve(request.id());
    PriceListParams params =
        PriceListParams.builder()
            .setProduct(product.getId())
            .setActive(true)
            .setLimit(PAGE)
            .build();
    List<Json> prices = new ArrayList<>();
    for (Price price : Price.list(params).autoPagingIterable()) {
      prices.add(describe(price));
    }
    return Response.ok(Json.object().with("name", product.getName()).with("prices", prices));
  }

  private static Json describe(Price price) {
    Price.Recurring recurring = price.getRecurring();
    return Json.object()
        .with("id", price.getId())
        .with("label", new Money(price.getUnitAmount(), price.getCurrency()).label())
        .with("every", recurring == null ? null : recurring.getInterval());
  }
}

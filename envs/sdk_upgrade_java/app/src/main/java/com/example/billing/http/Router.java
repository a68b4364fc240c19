package com.example.billing.http;

import com.stripe.exception.StripeException;
import com.sun.net.httpserver.HttpExchange;
import java.util.ArrayList;
import java.util.List;

/** Finds the handler of a request. Routes are added before the server starts. */
public final class Router {
  private final String prefix;
  private final List<Route> routes = new ArrayList<>();

  public Router(String prefix) {
    this.prefix = prefix;
  }

  public void get(String path, Handler handler) {
    unprefixed("GET", prefix + path, handler);
  }

  public void post(String path, Handler handler) {
    unprefixed("POST", prefix + path, handler);
  }

  /** For addresses that are registered elsewhere, and so cannot follow the API's prefix. */
  public void unprefixed(String method, String path, Handler handler) {
    Route added = Route.of(method, path, handler);
    for (Route route : routes) {
      if (route.method().equals(method) && route.parts().equals(added.parts())) {
        throw new IllegalStateException("Two features claim " + method + " " + path);
      }
    }
    routes.add(added);
  }

  Response answer(HttpExchange exchange, String body) throws StripeException {
    List<String> asked = Route.split(exchange.getRequestURI().getRawPath());
    boolean isKnown = false;
    for (Route route : routes) {
      if (!route.matches(asked)) {
        continue;
      }
      if (route.method().equals(exchange.getRequestMethod())) {
        return route.handler().handle(new Request(exchange, route.idIn(asked), body));
      }
      isKnown = true;
    }
    throw isKnown ? new HttpError(405, "wrong_method") : HttpError.notFound("no_such_route");
  }
}

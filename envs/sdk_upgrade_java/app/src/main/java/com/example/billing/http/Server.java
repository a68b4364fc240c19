package com.example.billing.http;

import com.stripe.exception.StripeException;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.Executors;
import java.util.logging.Level;
import java.util.logging.Logger;

/** Serves a router over HTTP, and turns whatever a handler throws into an answer. */
public final class Server {
  private static final Logger LOG = Logger.getLogger(Server.class.getName());
  private static final int THREADS = 8;
  private static final int MAX_BODY_BYTES = 1 << 20;

  private final Router router;

  public Server(Router router) {
    this.router = router;
  }

  public void start(int port) throws IOException {
    // Headers and body are written apart, and would otherwise wait for an acknowledgement.
    System.setProperty("sun.net.httpserver.nodelay", "true");
    HttpServer server = HttpServer.create(new InetSocketAddress(port), 0);
    server.createContext("/", this::serve);
    server.setExecutor(Executors.newFixedThreadPool(THREADS));
    server.start();
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      send(exchange, answer(exchange));
    }
  }

  private Response answer(HttpExchange exchange) throws IOException {
    try {
      return router.answer(exchange, readBody(exchange));
    } catch (HttpError error) {
      return error.response();
    } catch (StripeException refusal) {
      LOG.info(() -> describe(exchange) + ": Stripe said " + refusal.getMessage());
      return Response.of(refusal);
    } catch (RuntimeException | LinkageError bug) {
      LOG.log(Level.SEVERE, describe(exchange) + " failed", bug);
      return Response.error(500, "internal_error");
    }
  }

  private static String readBody(HttpExchange exchange) throws IOException {
    try (InputStream stream = exchange.getRequestBody()) {
      byte[] bytes = stream.readNBytes(MAX_BODY_BYTES + 1);
      if (bytes.length > MAX_BODY_BYTES) {
        throw new HttpError(413, "body_too_large");
      }
      return new String(bytes, StandardCharsets.UTF_8);
    }
  }

  private static void send(HttpExchange exchange, Response response) throws IOException {
    byte[] bytes = response.body().toString().getBytes(StandardCharsets.UTF_8);
    exchange.getResponseHeaders().set("Content-Type", "application/json; charset=utf-8");
    exchange.getResponseHeaders().set("Cache-Control", "no-store");
    exchange.sendResponseHeaders(response.status(), bytes.length);
    try (OutputStream stream = exchange.getResponseBody()) {
      stream.write(bytes);
    }
  }

  private static String describe(HttpExchange exchange) {
    return exchange.getRequestMethod() + " " + exchange.getRequestURI().getRawPath();
  }
}

package com.example.billing.http;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParseException;
import com.google.gson.JsonParser;
import com.google.gson.JsonPrimitive;
import com.sun.net.httpserver.HttpExchange;
import java.util.Optional;

/** One request. A field that is missing or of the wrong type ends it with a 400. */
public final class Request {
  private final HttpExchange exchange;
  private final String id;
  private final String body;
  private JsonObject fields;

  Request(HttpExchange exchange, String id, String body) {
    this.exchange = exchange;
    this.id = id;
    this.body = body;
  }

  /** The part of the path that stands where the route has {@code {id}}. */
  public String id() {
    return id;
  }

  /** The body as it was sent. */
  public String body() {
    return body;
  }

  public Optional<String> header(String name) {
    return Optional.ofNullable(exchange.getRequestHeaders().getFirst(name));
  }

  public String text(String name) {
    JsonPrimitive value = field(name).orElseThrow(() -> missing(name));
    if (!value.isString() || value.getAsString().isBlank()) {
      throw invalid(name);
    }
    return value.getAsString();
  }

  /** A whole number above zero. */
  public long count(String name) {
    return optionalCount(name).orElseThrow(() -> missing(name));
  }

  public Optional<Long> optionalCount(String name) {
    return field(name).map(value -> countOf(name, value));
  }

  private static long countOf(String name, JsonPrimitive value) {
    try {
      long count = value.isNumber() ? value.getAsBigDecimal().longValueExact() : 0;
      if (count <= 0) {
        throw invalid(name);
      }
      return count;
    } catch (ArithmeticException e) {
      throw invalid(name);
    }
  }

  private Optional<JsonPrimitive> field(String name) {
    JsonElement value = fields().get(name);
    if (value == null || value.isJsonNull()) {
      return Optional.empty();
    }
    if (!value.isJsonPrimitive()) {
      throw invalid(name);
    }
    return Optional.of(value.getAsJsonPrimitive());
  }

  private JsonObject fields() {
    if (fields == null) {
      try {
        fields = JsonParser.parseString(body).getAsJsonObject();
      } catch (JsonParseException | IllegalStateException e) {
        throw HttpError.badRequest("invalid_json");
      }
    }
    return fields;
  }

  private static HttpError missing(String name) {
    return HttpError.badRequest("missing_" + name);
  }

  private static HttpError invalid(String name) {
    return HttpError.badRequest("invalid_" + name);
  }
}

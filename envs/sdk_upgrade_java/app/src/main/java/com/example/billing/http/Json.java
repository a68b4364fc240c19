package com.example.billing.http;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonNull;
import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import java.util.List;

/** Builds a JSON object. Nulls are kept, since our clients tell them from missing keys. */
public final class Json {
  private static final Gson WRITER =
      new GsonBuilder().serializeNulls().disableHtmlEscaping().create();

  private final JsonObject object = new JsonObject();

  private Json() {}

  public static Json object() {
    return new Json();
  }

  /** The value is null, text, a number, a boolean, JSON, or a list of those. */
  public Json with(String key, Object value) {
    object.add(key, element(value));
    return this;
  }

  @Override
  public String toString() {
    return WRITER.toJson(object);
  }

  /** The value at a path such as {@code lines.data.0.amount}, or JSON's null if there is none. */
  public static JsonElement at(JsonElement root, String path) {
    JsonElement found = root;
    for (String step : path.split("\\.")) {
      found = child(found, step);
    }
    return found;
  }

  private static JsonElement child(JsonElement parent, String step) {
    if (parent.isJsonObject() && parent.getAsJsonObject().has(step)) {
      return parent.getAsJsonObject().get(step);
    }
    if (parent.isJsonArray() && step.chars().allMatch(Character::isDigit)) {
      JsonArray items = parent.getAsJsonArray();
      int index = Integer.parseInt(step);
      return index < items.size() ? items.get(index) : JsonNull.INSTANCE;
    }
    return JsonNull.INSTANCE;
  }

  private static JsonElement element(Object value) {
    if (value == null) {
      return JsonNull.INSTANCE;
    } else if (value instanceof Json json) {
      return json.object;
    } else if (value instanceof JsonElement element) {
      return element;
    } else if (value instanceof String text) {
      return new JsonPrimitive(text);
    } else if (value instanceof Number number) {
      return new JsonPrimitive(number);
    } else if (value instanceof Boolean flag) {
      return new JsonPrimitive(flag);
    } else if (value instanceof List<?> items) {
      JsonArray array = new JsonArray();
      items.forEach(item -> array.add(element(item)));
      return array;
    }
    throw new IllegalArgumentException("JSON has no " + value.getClass().getName());
  }
}

package com.example.billing.http;

import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;

/** A method, a path with at most one {@code {id}} in it, and what answers them. */
record Route(String method, List<String> parts, Handler handler) {
  private static final String ID = "{id}";

  static Route of(String method, String path, Handler handler) {
    return new Route(method, split(path), handler);
  }

  static List<String> split(String path) {
    return Arrays.stream(path.split("/")).filter(part -> !part.isEmpty()).toList();
  }

  boolean matches(List<String> asked) {
    if (asked.size() != parts.size()) {
      return false;
    }
    for (int index = 0; index < parts.size(); index++) {
      String part = parts.get(index);
      if (!part.equals(ID) && !part.equals(asked.get(index))) {
        return false;
      }
    }
    return true;
  }

  /** It is empty for a route that has no id. */
  String idIn(List<String> asked) {
    int index = parts.indexOf(ID);
    return index < 0 ? "" : URLDecoder.decode(asked.get(index), StandardCharsets.UTF_8);
  }
}

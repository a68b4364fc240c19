package com.example.billing.db;

import com.example.billing.http.Handler;
import com.example.billing.http.Json;
import com.example.billing.http.Response;
import com.google.gson.JsonElement;
import com.google.gson.JsonParser;
import java.util.List;

/** What has happened to each object, in our own words. Entries are never changed. */
public final class Journal {
  private final Database database;

  public Journal(Database database) {
    this.database = database;
  }

  public void add(String kind, String subject, Json entry) {
    database.update(
        "INSERT INTO journal (kind, subject, entry) VALUES (?, ?, ?)",
        kind,
        subject,
        entry.toString());
  }

  /** Oldest first. */
  public List<JsonElement> entries(String kind, String subject) {
    String sql = "SELECT entry FROM journal WHERE kind = ? AND subject = ? ORDER BY id";
    return database.query(sql, kind, subject).stream()
        .map(row -> JsonParser.parseString(row.text("entry")))
        .toList();
  }

  /** Lists the entries of one kind about the object in the request's path. */
  public Handler lister(String kind) {
    return request -> Response.ok(Json.object().with("entries", entries(kind, request.id())));
  }
}

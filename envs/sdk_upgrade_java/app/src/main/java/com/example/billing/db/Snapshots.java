package com.example.billing.db;

import com.stripe.model.StripeObject;
import com.stripe.net.ApiResource;
import java.util.List;

/** Stripe's objects as they were at some moment, which the API cannot show again. */
public final class Snapshots {
  private final Database database;

  public Snapshots(Database database) {
    this.database = database;
  }

  public void save(String kind, String subject, StripeObject object) {
    database.update(
        "INSERT INTO snapshots (kind, subject, payload) VALUES (?, ?, ?)",
        kind,
        subject,
        object.toJson());
  }

  /** Oldest first. */
  public <T> List<T> load(String kind, String subject, Class<T> type) {
    List<Row> rows =
        database.query(
            "SELECT payload FROM snapshots WHERE kind = ? AND subject = ? ORDER BY id",
            kind,
            subject);
    return rows.stream().map(row -> ApiResource.GSON.fromJson(row.text("payload"), type)).toList();
  }
}

package com.example.billing.members;

import com.example.billing.db.Database;
import com.example.billing.http.HttpError;

/** The table of members. The sign-up service writes it, and this one only reads. */
public final class Members {
  private final Database database;

  public Members(Database database) {
    this.database = database;
  }

  /** Ends the request with a 404 if there is no such member. */
  public Member require(String id) {
    return database
        .first("SELECT id, name, stripe_customer FROM members WHERE id = ?", id)
        .map(Member::of)
        .orElseThrow(() -> HttpError.notFound("no_such_member"));
  }
}

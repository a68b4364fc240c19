package com.example.billing.webhooks;

import com.example.billing.db.Database;
import com.stripe.model.Event;

/** The events that have been handled. Stripe can send one more than once. */
final class EventLog {
  private final Database database;

  EventLog(Database database) {
    this.database = database;
  }

  /** Returns false if the event was there already. */
  boolean add(Event event) {
    int added =
        database.update(
            "INSERT OR IGNORE INTO handled_events (id, type, created) VALUES (?, ?, ?)",
            event.getId(),
            event.getType(),
            event.getCreated());
    return added == 1;
  }
}

package com.example.billing;

import com.example.billing.config.Settings;
import com.example.billing.db.Database;
import com.example.billing.db.Journal;
import com.example.billing.db.Snapshots;
import com.example.billing.http.Request;
import com.example.billing.http.Router;
import com.example.billing.members.Members;
import com.example.billing.webhooks.EventBus;

/** The parts that every feature is built from. */
public record App(
    Settings settings,
    Database database,
    Router router,
    EventBus events,
    Members members,
    Journal journal,
    Snapshots snapshots) {

  static App of(Settings settings, Database database) {
    return new App(
        settings,
        database,
        new Router(settings.text("api.prefix")),
        new EventBus(),
        new Members(database),
        new Journal(database),
        new Snapshots(database));
  }

  /** The Stripe customer of the member whose id is in the request's path. */
  public String customerOf(Request request) {
    return members.require(request.id()).customerId();
  }
}

package com.example.billing;

import com.example.billing.config.Settings;
import com.example.billing.db.Database;
import com.example.billing.http.Server;
import com.stripe.Stripe;
import java.io.IOException;
import java.nio.file.Path;
import java.util.logging.Logger;

/** Starts the billing service. */
public final class Main {
  private static final Logger LOG = Logger.getLogger(Main.class.getName());

  private Main() {}

  public static void main(String[] arguments) throws IOException {
    Settings settings = Settings.load(Path.of("billing.properties"), Path.of(".env"));
    Stripe.apiKey = settings.text("STRIPE_SECRET_KEY");
    Stripe.enableTelemetry = false;

    App app = App.of(settings, Database.open(Path.of(settings.text("database"))));
    Features.install(app);

    int port = (int) settings.number("port");
    new Server(app.router()).start(port);
    LOG.info(() -> settings.text("business") + " is listening on port " + port);
  }
}

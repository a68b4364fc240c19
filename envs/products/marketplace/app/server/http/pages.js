import express from "express";
import { env, ROOT, settings } from "../lib/config.js";
import { endSessions, followLink } from "../people/sign-in.js";
import { CATEGORIES } from "../catalog/listings.js";

const SHELL = `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>Marketplace</title>
    <link rel="icon" href="data:,">
    <link rel="stylesheet" href="/assets/main.css">
  </head>
  <body>
    <div id="root"></div>
    <script src="/assets/main.js"></script>
  </body>
</html>`;

const PAGES = [
  "/",
  "/cart",
  "/account{/:tab}",
  "/seller{/:tab}",
  "/staff{/:tab}",
  "/sign-in",
];

export function mountPages(app) {
  app.use("/assets", express.static(`${ROOT}var/assets`));

  app.get("/api/site", (_req, res) => {
    res.json({
      name: settings.name,
      currency: settings.currency,
      categories: CATEGORIES,
      publishable_key: env.publishableKey,
    });
  });

  app.get("/sign-in/:token", (req, res) => {
    res.redirect(followLink(req.params.token, res));
  });

  app.post("/sign-out", (req, res) => {
    endSessions(req, res);
    res.json({});
  });

  app.get(PAGES, (_req, res) => {
    res.set("X-Frame-Options", "DENY").type("html").send(SHELL);
  });
}

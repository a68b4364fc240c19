import express from "express";
import { handleError, handleUnknown } from "./http/failures.js";
import { mountPages } from "./http/pages.js";
import { mountApi } from "./http/routes.js";
import { env } from "./lib/config.js";
import * as log from "./lib/log.js";
import { receiveEvent } from "./webhooks/endpoint.js";

const app = express();
app.disable("x-powered-by");
app.disable("etag");

app.post(
  "/webhooks/stripe",
  express.raw({ type: () => true, limit: "1mb" }),
  receiveEvent,
);

app.use(
  express.json({ limit: "100kb" }),
  express.text({ type: "text/csv", limit: "1mb" }),
);
app.use((req, _res, next) => {
  req.body ??= {};
  next();
});

mountApi(app);
mountPages(app);
app.use(handleUnknown);
app.use(handleError);

const server = app.listen(env.port, (error) => {
  if (error) throw error;
  log.info("web.started", { port: env.port });
});
server.keepAliveTimeout = 0;

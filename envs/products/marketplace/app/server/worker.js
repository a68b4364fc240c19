import { createServer } from "node:http";
import { runDueWork } from "./jobs/run.js";
import { env } from "./lib/config.js";
import * as log from "./lib/log.js";

let latestRun = Promise.resolve();

function answer(res, status, body) {
  res.writeHead(status, { "Content-Type": "application/json" });
  res.end(JSON.stringify(body));
}

const server = createServer((req, res) => {
  req.resume();
  if (req.method !== "POST" || req.url !== "/run") {
    return answer(res, 404, {
      error: { code: "not_found", message: "Use POST /run." },
    });
  }
  latestRun = latestRun.then(runDueWork).then(
    () => answer(res, 200, { ok: true }),
    (error) => {
      log.error("run.crashed", error);
      answer(res, 500, {
        error: { code: "internal", message: "The run did not finish." },
      });
    },
  );
});
server.keepAliveTimeout = 0;
server.listen(env.port, () => log.info("worker.started", { port: env.port }));

function write(level, event, details) {
  if (process.env.LOG === "off") return;
  console.log(
    JSON.stringify({ at: new Date().toISOString(), level, event, ...details }),
  );
}

export function info(event, details) {
  write("info", event, details);
}

export function warn(event, error, details) {
  write("warn", event, {
    ...details,
    error: error.code ?? error.type ?? error.message,
  });
}

export function error(event, cause, details) {
  write("error", event, { ...details, error: cause.stack });
}

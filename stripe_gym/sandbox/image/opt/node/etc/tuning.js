// Optimising SQLite's WebAssembly takes a short-lived server more time than it ever saves.
require("node:v8").setFlagsFromString("--wasm-tiering-budget=1000000000");

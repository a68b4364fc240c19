import { migrate } from "./lib/migrations.js";

console.log(`Applied ${migrate().length} migrations`);

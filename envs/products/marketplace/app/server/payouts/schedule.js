import { settings } from "../lib/config.js";
import { DAY, startOfDay } from "../lib/time.js";

export const SCHEDULES = ["daily", "weekly", "monthly", "manual"];

const WEEKDAYS = [
  "Sunday",
  "Monday",
  "Tuesday",
  "Wednesday",
  "Thursday",
  "Friday",
  "Saturday",
];

function isPayoutDay(schedule, dayOfMonth, time) {
  const date = new Date(time * 1000);
  switch (schedule) {
    case "weekly":
      return WEEKDAYS[date.getUTCDay()] === settings.payout_weekday;
    case "monthly": {
      const length = new Date(
        Date.UTC(date.getUTCFullYear(), date.getUTCMonth() + 1, 0),
      ).getUTCDate();
      return date.getUTCDate() === Math.min(dayOfMonth, length);
    }
    default:
      return true;
  }
}

export function nextPayoutDay(schedule, dayOfMonth, after) {
  if (schedule === "manual") return null;
  let time = startOfDay(after) + DAY;
  while (!isPayoutDay(schedule, dayOfMonth, time)) time += DAY;
  return time;
}

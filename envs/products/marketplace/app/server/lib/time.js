export const MINUTE = 60;
export const HOUR = 3600;
export const DAY = 86400;

export function now() {
  return Math.floor(Date.now() / 1000);
}

export function startOfDay(time) {
  return time - (time % DAY);
}

export function startOfMonth(time) {
  const date = new Date(time * 1000);
  return Date.UTC(date.getUTCFullYear(), date.getUTCMonth(), 1) / 1000;
}

export function isoDate(time) {
  return new Date(time * 1000).toISOString().slice(0, 10);
}

export function addMonths(time, months) {
  const date = new Date(time * 1000);
  const year = date.getUTCFullYear();
  const month = date.getUTCMonth() + months;
  const lastDay = new Date(Date.UTC(year, month + 1, 0)).getUTCDate();
  const day = Math.min(date.getUTCDate(), lastDay);
  return Date.UTC(year, month, day) / 1000 + (time % DAY);
}

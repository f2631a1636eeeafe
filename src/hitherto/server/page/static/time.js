// Instants are BigInt microseconds since 1970 in UTC, since two writes may lie a microsecond apart.

const ISO = /^([+-]?\d{1,5})(?:-(\d\d?)(?:-(\d\d?)(?:[T ](\d\d?):(\d\d)(?::(\d\d)(?:\.(\d+))?)? ?(?:Z|UTC|([+-])(\d\d):?(\d\d)?)?)?)?)?$/i;
const BEFORE_ERA = /^([1-9]\d{0,3}) ?BCE?$/i;

export const EVER = -(2n ** 62n);
export const NEVER = 2n ** 62n;

export function utc(year, month = 1, day = 1) {
  // Date.UTC would read the year 44 as 1944.
  return BigInt(new Date(0).setUTCFullYear(year, month - 1, day)) * 1000n;
}

export const dateOf = (micros) => new Date(Math.floor(Number(micros / 1000n)) - (micros % 1000n < 0n ? 1 : 0));

/** The first microsecond that a text names, or null if it names none. */
export function parse(text) {
  const era = BEFORE_ERA.exec(text);
  if (era) return utc(1 - era[1]);
  const parts = ISO.exec(text);
  if (!parts || (parts[2] && parts[1].length < 3)) return null;
  const [, year, month = 1, day = 1, hour = 0, minute = 0, second = 0, fraction = "", sign, zoneHour = 0, zoneMinute = 0] = parts;
  const midnight = utc(+year, +month, +day);
  if (Math.abs(year) > 10000 || dateOf(midnight).getUTCMonth() !== month - 1 || hour > 23 || minute > 59 || second > 59) return null;
  const offset = (sign === "-" ? -60 : 60) * (zoneHour * 60 + +zoneMinute);
  return midnight + BigInt(hour * 3600 + minute * 60 + +second - offset) * 1000000n + BigInt(fraction.slice(0, 6).padEnd(6, "0"));
}

/** The shortest text that `parse` reads as this instant. With `exact`, it has a time even at midnight. */
export function spell(micros, exact = false) {
  const date = dateOf(micros), year = date.getUTCFullYear();
  const fraction = String(((micros % 1000000n) + 1000000n) % 1000000n).padStart(6, "0");
  const rest = date.toISOString().slice(-20, -5);
  const whole = `${year < 0 ? "-" : ""}${String(Math.abs(year)).padStart(4, "0")}${rest}${+fraction ? `.${fraction}` : ""}Z`;
  return exact ? whole : whole.replace(/(-01-01)?T00:00:00Z$/, "");
}

/** An instant for people: to the second, and with BCE for the years before 1. */
export function shown(text) {
  const [, year, rest] = /^([+-]?\d+)(.*)$/.exec(text) ?? [];
  if (year === undefined || BEFORE_ERA.test(text)) return text;
  const tail = rest.replace(/\.\d+|Z$/g, "").replace("T00:00:00", "").replace("T", " ");
  return year > 0 ? `${tail ? year : +year}${tail}` : `${1 - year}${tail} BCE`;
}

export function period({ at, until, through }) {
  const [start, last, end] = [at, through, until].map((text) => text && shown(text).replace(/ \d\d:\d\d:\d\d/, ""));
  if (at === "unknown") return last ? `through ${last}` : end ? `until ${end}` : "start unknown";
  if (last) return last === start ? start : `${start} – ${last}`;
  return end ? `${start} until ${end}` : `from ${start}`;
}

export const bounds = ({ at, until }) => ({ start: at === "unknown" ? EVER : parse(at), end: until ? parse(until) : NEVER });

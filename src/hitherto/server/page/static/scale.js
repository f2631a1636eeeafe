// World time along a line: where an instant lies, where a slider may stop, and which instants get a tick.

import { dateOf, parse, shown, spell, utc } from "./time.js";

const SECOND = 1000000n, DAY = 86400n * SECOND, YEAR = 365n * DAY;
const fixed = (length, tickEvery) => ({ length, tickEvery, at: (n) => BigInt(n) * length, count: (time) => Number(time / length) });
const UNITS = [
  { length: YEAR, tickEvery: [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000], at: (n) => utc(n), count: (time) => dateOf(time).getUTCFullYear() },
  { length: 30n * DAY, tickEvery: [1, 3, 6, 12, 24, 60, 120], at: (n) => utc(0, n + 1), count: (time) => dateOf(time).getUTCFullYear() * 12 + dateOf(time).getUTCMonth() },
  fixed(DAY, [7, 14, 28, 56, 112, 224, 448]),
  fixed(3600n * SECOND, [6, 12, 24, 48, 168, 336]),
  fixed(60n * SECOND, [10, 30, 60, 180, 360, 720]),
  fixed(SECOND, [10, 30, 60, 300, 600, 1800]),
];
const FEWEST_STOPS = 24n;

export function scaleOf(record) {
  let [first, last, now] = [record.first, record.last, record.now].map(parse);
  // Nothing changes after the last row, so now is drawn only where it squeezes little.
  if (first === last || (now > last && now - last < (last - first) / 2n)) [first, last] = [first < now ? first : now, last > now ? last : now];
  const unit = UNITS.find(({ length }) => last - first >= FEWEST_STOPS * length) ?? UNITS.at(-1);
  const margin = Math.max(2, Math.ceil((unit.count(last) - unit.count(first)) / 16));
  const low = Math.max(unit.count(first) - margin, unit.count(utc(-9999)));
  // The newest fact often has no end, and needs room to be seen.
  const high = Math.min(unit.count(last) + (last < now ? 3 : 1) * margin, unit.count(utc(9999)));
  const start = unit.at(low), width = Number(unit.at(high) - start);
  const share = (time) => Math.min(1, Math.max(0, Number(time - start) / width));
  return {
    share,
    steps: high - low,
    stop: (step) => spell(unit.at(low + step)),
    stepOf: (time) => Math.round(share(time) * (high - low)),
    ticks(most) {
      const room = unit === UNITS[0] ? most : most * 0.75;
      const every = unit.tickEvery.find((each) => (high - low) / each <= room) ?? unit.tickEvery.at(-1);
      const ticks = [];
      // The year that is numbered -99 is 100 BCE.
      for (let n = Math.ceil(low / every) * every; n <= high; n += every) {
        const time = unit.at(unit === UNITS[0] && n <= 0 && every > 1 ? n + 1 : n), text = shown(spell(time));
        const clock = / (\d\d:\d\d)(:\d\d)/.exec(text);
        const date = unit === UNITS[1] ? text.replace(/(-\d\d)-01/, "$1") : text;
        ticks.push({ share: share(time), text: clock ? clock[1] + (unit.length === SECOND ? clock[2] : "") : date });
      }
      return ticks.filter((tick) => tick.share > 0.02 && tick.share < 0.98);
    },
  };
}

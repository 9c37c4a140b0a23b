const USUAL_TIME = /^\d{4}-\d\d-\d\dT([01]\d|2[0-3]):[0-5]\d:[0-5]\d\.\d{3}Z$/;

let day = { date: '', ms: Number.NaN };
let [latest, earlier] = [
  { at: '', ms: Number.NaN },
  { at: '', ms: Number.NaN },
];

const twoDigits = (text: string, at: number): number => text.charCodeAt(at) * 10 + text.charCodeAt(at + 1) - 48 * 11;

function parse(at: string): number {
  if (!USUAL_TIME.test(at)) return Date.parse(at);
  const date = at.slice(0, 10);
  if (date !== day.date) day = { date, ms: Date.parse(`${date}T00:00:00.000Z`) };
  const seconds = twoDigits(at, 11) * 3600 + twoDigits(at, 14) * 60 + twoDigits(at, 17);
  return day.ms + seconds * 1000 + twoDigits(at, 20) * 10 + at.charCodeAt(22) - 48;
}

/** `Date.parse`, which is slow. Reading a ledger asks for each time thrice in a row, and for each day many times. */
export function millisecondsOf(at: string): number {
  if (at === latest.at) return latest.ms;
  if (at === earlier.at) return earlier.ms;
  earlier = latest;
  latest = { at, ms: parse(at) };
  return latest.ms;
}

import type { Problem } from '../../contract/schemas/basics.ts';
import { unreadable } from '../text/problems.ts';

export interface Times {
  /** Since the earliest. */
  timeMs: number[];
  /** Absent where the file does not tell. Without a zone, it is the clock time of the machine that wrote the file. */
  startedAt?: string;
  warnings: Problem[];
}

interface Stamp {
  date: number[];
  hour: number;
  /** Within the hour. */
  restMs: number;
  /** Its letters, which hold the mark for morning or afternoon if there is one. */
  mark: string;
}

const hourMs = 3_600_000;
const dayMs = 24 * hourMs;
/** The places of year, month and day. */
const orders = [
  [2, 1, 0],
  [2, 0, 1],
  [0, 1, 2],
];
const zoned = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d{1,9})?(Z|[-+]\d\d:\d\d)$/;
const [morning, afternoon] = [/^(am|上午|午前|오전|πμ|ص)$/, /^(pm|下午|午後|오후|μμ|م)$/];

/** Why a text is no timestamp, if it is none. */
export function faultOfTime(text: string): string | undefined {
  const fault = `"${text.slice(0, 60)}" is no date and time: open the file that dotnet-counters wrote.`;
  if (text.length > 60) return fault;
  const numbers = text.match(/\d+/g)?.map(Number) ?? [];
  if (numbers.length === 5)
    return `The times have no seconds ("${text}"), as when a spreadsheet has saved the file: open the one that dotnet-counters wrote.`;
  const [hour, minute, second] = numbers.slice(3);
  const date = numbers.slice(0, 3);
  const isDate = orders.some((order) => !Number.isNaN(dayIn(date, order))) || hasOtherYear(date);
  return isDate && numbers.length <= 7 && hour < 24 && minute < 60 && second < 61 ? undefined : fault;
}

/** NaN for a time without a zone. */
export const zonedMs = (text: string): number => (zoned.test(text) ? Date.parse(text.replace(' ', 'T')) : NaN);

const hasOtherYear = (date: number[]): boolean => date.some((number) => number > 1300 && number < 1600);

function toStamp(text: string): Stamp {
  // Among times without a zone, one with a zone is a clock time too.
  const numbers = (zoned.test(text) ? text.slice(0, 19) : text).match(/\d+/g) ?? [];
  const [hour, minute, second] = numbers.slice(3).map(Number);
  const restMs = (minute * 60 + second + Number(`0.${numbers[6] ?? 0}`)) * 1000;
  return { date: numbers.slice(0, 3).map(Number), hour, restMs, mark: text.replace(/\P{L}/gu, '').toLowerCase() };
}

/** The hours of the day. An unknown mark shows its meaning where it changes: at noon the date stays, and at midnight it does not. */
function readHours(stamps: Stamp[]): { hours: number[]; areKnown: boolean } {
  const [{ mark: first }] = stamps;
  const change = stamps.findIndex(({ mark }) => mark !== first);
  const isNamed = morning.test(first) || afternoon.test(first);
  const wraps = stamps.some(({ hour }, at) => hour === 1 && stamps[at - 1]?.hour === 12);
  const mayBeOfTwelve = first !== '' && stamps.every(({ hour }) => hour >= 1 && hour <= 12);
  if (!mayBeOfTwelve || !(isNamed || change > 0 || wraps))
    return { hours: stamps.map(({ hour }) => hour), areKnown: !mayBeOfTwelve };
  const startsInAfternoon = isNamed
    ? afternoon.test(first)
    : change > 0 && String(stamps[change].date) !== String(stamps[change - 1].date);
  const hours = stamps.map(({ hour, mark }) => (hour % 12) + ((mark === first) === startsInAfternoon ? 12 : 0));
  return { hours, areKnown: isNamed || change > 0 };
}

/** NaN where the numbers in this order are no date. Thailand counts its years from 543 BC. */
function dayIn(date: number[], order: number[]): number {
  const [written, month, day] = order.map((place) => date[place]);
  const year = written < 100 ? 2000 + written : written > 2500 ? written - 543 : written;
  const dayStart = new Date(Date.UTC(year, month - 1, day));
  return year >= 2000 && dayStart.getUTCMonth() === month - 1 && dayStart.getUTCDate() === day ? +dayStart : NaN;
}

const spanOf = (values: number[]): number =>
  values.reduce((a, b) => Math.max(a, b)) - values.reduce((a, b) => Math.min(a, b));

/** Each way to read the dates that gives other days. Where the file passes midnight, only days that follow on each other are meant. */
function readDays(stamps: Stamp[]): number[][] {
  const readings = orders.map((order) => stamps.map(({ date }) => dayIn(date, order)));
  const valid = [
    ...new Map(
      readings.filter((days) => !days.includes(NaN)).map((days) => [String([...new Set(days)]), days]),
    ).values(),
  ];
  const unbroken = valid.filter((days) => spanOf(days) < new Set(days).size * dayMs);
  return unbroken.length ? unbroken : valid;
}

/** In a calendar that is not the Gregorian, each new date is taken for the next day. */
function countDays(stamps: Stamp[]): number[] {
  const dates = [...new Set(stamps.map(({ date }) => String(date)))];
  if (!stamps.every(({ date }) => hasOtherYear(date)))
    throw unreadable(
      `${dates[0].replaceAll(',', '/')} and the dates after it fit no order of day, month and year: open the file that dotnet-counters wrote.`,
    );
  const numbers = new Map(dates.map((date, number) => [date, number]));
  return stamps.map(({ date }) => (numbers.get(String(date)) as number) * dayMs);
}

/** Local time repeats an hour when summer time ends. */
function undoClockChange(timeMs: number[]): boolean {
  const stepsBack = [...timeMs.keys()].filter((at) => timeMs[at] < timeMs[at - 1] - 60_000);
  const [at] = stepsBack;
  const stepMs = timeMs[at - 1] - timeMs[at];
  if (stepsBack.length !== 1 || stepMs > hourMs + 2000 || stepMs < hourMs - 300_000) return false;
  for (let later = at; later < timeMs.length; later++) timeMs[later] += hourMs;
  return true;
}

function sinceEarliest(timeMs: number[]): { timeMs: number[]; earliest: string } {
  const earliestMs = timeMs.reduce((a, b) => Math.min(a, b));
  return { timeMs: timeMs.map((each) => each - earliestMs), earliest: new Date(earliestMs).toISOString() };
}

/** Reads a file's timestamps, which dotnet-counters writes as its user's culture does. */
export function readTimestamps(texts: string[]): Times {
  const absolute = texts.map(zonedMs);
  if (!absolute.includes(NaN)) {
    const { timeMs, earliest } = sinceEarliest(absolute);
    return { timeMs, startedAt: earliest, warnings: [] };
  }
  const stamps = texts.map(toStamp);
  const { hours, areKnown } = readHours(stamps);
  const candidates = readDays(stamps);
  const days = candidates.at(0) ?? countDays(stamps);
  const starts = candidates.map((each) => new Date(each[0]).toISOString().slice(0, 10)).join(' or ');
  if (candidates.some((each) => spanOf(each) !== spanOf(days)))
    throw unreadable(
      `The dates are ambiguous: "${texts[0]}" may be ${starts}, and the gaps between readings depend on which. Collect with --format json.`,
    );

  const clockMs = stamps.map(({ restMs }, at) => days[at] + hours[at] * hourMs + restMs);
  const warnings: Problem[] = [];
  if (undoClockChange(clockMs))
    warnings.push({
      code: 'clock-changed',
      message: 'The clock goes back an hour in this file, which is taken for the end of summer time.',
    });
  if (candidates.length > 1)
    warnings.push({
      code: 'ambiguous-date',
      message: `The date is ambiguous: "${texts[0]}" may be ${starts}. The charts are right either way.`,
    });
  const { timeMs, earliest } = sinceEarliest(clockMs);
  return { timeMs, startedAt: candidates.length === 1 && areKnown ? earliest.slice(0, 19) : undefined, warnings };
}

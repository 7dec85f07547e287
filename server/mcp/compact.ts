import { formatPlace } from '../contract/place.ts';
import type { Method } from '../contract/schemas/basics.ts';

export const answerLimits = { characters: 24_000, rows: 200, text: 400 };

/** For each list in a result, the field that says how long the whole of it is. */
const lengthFields: Record<string, string | undefined> = {
  rows: 'rowCount',
  routes: 'routeCount',
  types: 'typeCount',
  requests: 'requestCount',
  roots: 'rootCount',
  paths: 'pathCount',
  calls: 'callCount',
  callees: 'calleeCount',
  groups: 'groupCount',
  awaiting: 'chainCount',
  frames: 'frameCount',
  snapshots: 'snapshotCount',
};

/** These serve the page. */
const unwanted = new Set(['metricInfo', 'noticeDetails', 'query', 'sourceQuery', 'unreachableQuery']);

const isMethod = (value: object): value is Method => 'shortLabel' in value;

/** A method becomes its name. Notes what it cuts from lists in `leftOut`, by their name. */
function shrink(value: unknown, mostRows: number, leftOut: Map<string, number>, offset = 0): unknown {
  if (typeof value === 'number') return Math.round(value * 1000) / 1000;
  if (typeof value === 'string')
    return value.length > answerLimits.text ? `${value.slice(0, answerLimits.text)}…` : value;
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.slice(0, mostRows).map((each) => shrink(each, mostRows, leftOut));
  if (isMethod(value)) return shrink(value.displayName, mostRows, leftOut);
  const entries = Object.entries(value).flatMap(([name, field]): [string, unknown][] => {
    if (unwanted.has(name) || field === undefined) return [];
    if (Array.isArray(field)) {
      const whole = (value as Record<string, number | undefined>)[lengthFields[name] ?? ''] ?? field.length + offset;
      const missing = whole - offset - Math.min(field.length, mostRows);
      if (missing > 0) leftOut.set(name, (leftOut.get(name) ?? 0) + missing);
    }
    const shrunk: [string, unknown] = [name, shrink(field, mostRows, leftOut)];
    if (name !== 'method' || typeof field !== 'object') return [shrunk];
    return [
      shrunk,
      ['startsAt', formatPlace(field as Method) || undefined],
      ['isUnknown', (field as Method).isUnknown],
    ];
  });
  return Object.fromEntries(entries);
}

/** A result within the limits, with a note of what was left out. */
export function compact(result: object, offset?: number): Record<string, unknown> {
  for (let mostRows = answerLimits.rows; ; mostRows >>= 1) {
    const leftOut = new Map<string, number>();
    const shrunk = shrink(result, mostRows, leftOut, offset) as Record<string, unknown>;
    if (mostRows > 1 && JSON.stringify(shrunk).length > answerLimits.characters) continue;
    const counts = [...leftOut].map(([name, count]) => `${count} more ${name}`).join(', ');
    const remedy = offset === undefined ? 'the page has them' : 'raise `offset` or `limit` for the main list';
    return { ...shrunk, leftOut: counts ? `${counts}: ${remedy}.` : undefined };
  }
}

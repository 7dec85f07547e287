import { notice, type Notice } from '../../contract/notices.ts';
import type { Query } from '../../contract/query.ts';
import type { Dataset } from '../../model/dataset.ts';
import { fieldSeparator, payloadTerminator, type EventTables } from '../../model/events.ts';
import { checkpoint } from '../support/cancellation.ts';
import { memoize, recentResults } from '../support/memo.ts';
import { runWithinLimit } from '../support/time-limit.ts';
import { eventsOf, startOfPayload, textOfPayloads, type Access } from './rows.ts';

export interface EventSearch {
  /** 1 for each payload whose events match. Absent when there is nothing to search for. */
  matches?: Uint8Array;
  notices: Notice[];
}

/** The text between two checkpoints, and how long a regular expression may take for it. */
const pieceBytes = 1 << 20;
const regexLimitMs = 2000;

/** Reading this much that cannot match costs less than starting another piece. */
const gapBytes = 400;

const withoutHexDigits = (text: string): string => text.replace(/[\da-f]+/gi, '');
const literal = (text: string): RegExp => new RegExp(text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), 'i');

const textOfShapes = memoize((dataset: Dataset) => {
  const events = eventsOf(dataset);
  return Array.from(events.shapes.example, (payload) => withoutHexDigits(textOfPayloads(events, payload, payload)));
});

/** 1 for each shape whose payloads may hold the text. It is indexed by the shape plus one, so that "none" comes first. */
function shapesThatMayHold(dataset: Dataset, text: string): Uint8Array {
  const pattern = literal(withoutHexDigits(text));
  return Uint8Array.from([1, ...textOfShapes(dataset).map((shape) => Number(pattern.test(shape)))]);
}

/** Runs of payloads that together cover all of the wanted shapes. */
function* piecesOf(events: EventTables, isWanted: Uint8Array): Generator<[first: number, last: number]> {
  const { end, shape } = events.payloads;
  for (let first = 0, checkAt = 0; first < end.length; first++) {
    if (!isWanted[shape[first] + 1]) continue;
    const start = startOfPayload(events, first);
    if (start >= checkAt) {
      checkpoint();
      checkAt = start + pieceBytes;
    }
    let last = first;
    for (
      let next = first + 1;
      next < end.length && end[next - 1] < Math.min(start + pieceBytes, end[last] + gapBytes);
      next++
    )
      if (isWanted[shape[next] + 1]) last = next;
    yield [first, last];
    first = last;
  }
}

/** False if the expression ran out of time. */
function markMatches(
  dataset: Dataset,
  pattern: RegExp,
  plainText: string | undefined,
  access: Access,
  matches: Uint8Array,
): boolean {
  const isRegex = plainText === undefined;
  const events = eventsOf(dataset);
  const run = (work: () => void): boolean => (isRegex ? runWithinLimit(regexLimitMs, work) : (work(), true));
  const isNamed = new Uint8Array(events.types.length);
  const testNames = (): void =>
    events.types.forEach(({ provider, name }, type) => {
      isNamed[type] = Number(pattern.test(name) || pattern.test(`${provider}/${name}`));
    });
  if (!run(testNames)) return false;
  const { type } = events.payloads;
  if (isNamed.includes(1))
    for (let payload = 0; payload < type.length; payload++) matches[payload] = isNamed[type[payload]];
  if (!access.payloads) return true;

  for (const [first, last] of piecesOf(events, shapesThatMayHold(dataset, plainText ?? ''))) {
    const text = textOfPayloads(events, first, last);
    if (!isRegex && !pattern.test(text)) continue;
    // A field is a line, so that ^ and $ mean its ends.
    const payloads = (isRegex ? text.replaceAll(fieldSeparator, '\n') : text).split(payloadTerminator);
    const testPayloads = (): void =>
      payloads.forEach((payload, index) => {
        if (pattern.test(payload)) matches[first + index] = 1;
      });
    if (!run(testPayloads)) return false;
  }
  return true;
}

function find(dataset: Dataset, text: string, isRegex: boolean, access: Access): EventSearch {
  const matches = new Uint8Array(eventsOf(dataset).payloads.type.length);
  const refused = (code: string, reason: string): EventSearch => ({
    matches: matches.fill(0),
    notices: [notice(code, `The regular expression "${text}" ${reason}.`, { pattern: text })],
  });
  let pattern: RegExp;
  try {
    pattern = isRegex ? new RegExp(text, 'im') : literal(text.trim());
  } catch {
    return refused('bad-regex', 'is not valid');
  }
  return markMatches(dataset, pattern, isRegex ? undefined : text.trim(), access, matches)
    ? { matches, notices: [] }
    : refused('slow-regex', 'took too long and was stopped: avoid nested repeats, such as (a+)+');
}

const recentSearches = recentResults<Dataset, EventSearch>(3);

/** What the text filter matches, whatever its case: a provider, a name or, with access, any part of a payload. */
export function searchEvents(dataset: Dataset, { eventFilter, regex }: Query, access: Access): EventSearch {
  if (!eventFilter.trim()) return { notices: [] };
  const key = JSON.stringify([eventFilter, regex, access.payloads]);
  return recentSearches(dataset, key, () => find(dataset, eventFilter, regex, access));
}

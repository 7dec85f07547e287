import { notice, type Notice } from '../../../contract/notices.ts';
import type { Query } from '../../../contract/query.ts';
import type { Dataset } from '../../../model/dataset.ts';
import { fieldSeparator, payloadTerminator, type EventTables } from '../../../model/events.ts';
import { checkpoint } from '../../support/cancellation.ts';
import { recentResults } from '../../support/memo.ts';
import { runWithinLimit } from '../../support/time-limit.ts';
import { markAsciiMatches } from './ascii-search.ts';
import { eventsOf, startOfPayload, textOfPayloads, type Access } from './rows.ts';

export interface EventSearch {
  /** 1 for each payload whose events match. Absent when there is nothing to search for. */
  matches?: Uint8Array;
  notices: Notice[];
}

/** The text between two checkpoints, and how long a regular expression may take for it. */
const pieceBytes = 1 << 20;
const regexLimitMs = 2000;

function* piecesOf(events: EventTables): Generator<{ first: number; text: string }> {
  const { end } = events.payloads;
  for (let first = 0, last = 0; first < end.length; first = ++last) {
    checkpoint();
    const limit = startOfPayload(events, first) + pieceBytes;
    while (last + 1 < end.length && end[last] < limit) last++;
    yield { first, text: textOfPayloads(events, first, last) };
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
  if (!isRegex && /^[ -~]+$/.test(plainText)) {
    markAsciiMatches(dataset, plainText, matches);
    return true;
  }

  for (const { first, text } of piecesOf(events)) {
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
    pattern = new RegExp(isRegex ? text : text.trim().replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), 'im');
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

import type { Dataset } from '../../../model/dataset.ts';
import type { EventTables } from '../../../model/events.ts';
import { checkpoint } from '../../support/cancellation.ts';
import { memoize } from '../../support/memo.ts';
import { eventsOf, startOfPayload, textOfPayloads } from './rows.ts';

// Payloads can come to a gigabyte. Most searches are for ASCII text, which is found in UTF-8 without decoding it.

const payloadsAtOnce = 4096;

const lowerCase = Uint8Array.from({ length: 256 }, (_, byte) => (byte >= 65 && byte <= 90 ? byte + 32 : byte));

const toShape = (text: string): string => text.replace(/[\da-f]+/gi, '').toLowerCase();

const textOfShapes = memoize((dataset: Dataset) => {
  const events = eventsOf(dataset);
  return Array.from(events.shapes.example, (payload) => toShape(textOfPayloads(events, payload, payload)));
});

interface Needle {
  bytes: Uint8Array;
  /** Horspool's table: how far the search may move on, by the byte under the needle's end. */
  shifts: Int32Array;
  /** By a payload's shape plus one, so that those without a shape come first. */
  mayHold: Uint8Array;
}

function toNeedle(dataset: Dataset, text: string): Needle {
  const bytes = new TextEncoder().encode(text.toLowerCase());
  const before = bytes.subarray(0, -1);
  const shifts = Int32Array.from(lowerCase, (byte) => before.length - before.lastIndexOf(byte));
  const shape = toShape(text);
  const mayHold = Uint8Array.from([1, ...textOfShapes(dataset).map((each) => Number(each.includes(shape)))]);
  return { bytes, shifts, mayHold };
}

function holds(text: Uint8Array, start: number, end: number, bytes: Uint8Array, shifts: Int32Array): boolean {
  const last = bytes.length - 1;
  for (let at = start + last; at < end; at += shifts[text[at]]) {
    let matched = 0;
    while (matched <= last && lowerCase[text[at - matched]] === bytes[last - matched]) matched++;
    if (matched > last) return true;
  }
  return false;
}

function markFrom(first: number, events: EventTables, needle: Needle, matches: Uint8Array): void {
  const { end, shape } = events.payloads;
  const { bytes, shifts, mayHold } = needle;
  for (let payload = first, stop = Math.min(end.length, first + payloadsAtOnce); payload < stop; payload++) {
    if (mayHold[shape[payload] + 1] === 0) continue;
    if (holds(events.text.bytes, startOfPayload(events, payload), end[payload] - 1, bytes, shifts))
      matches[payload] = 1;
  }
}

/** Sets `matches` to 1 for each payload that holds the text, whatever its case. */
export function markAsciiMatches(dataset: Dataset, text: string, matches: Uint8Array): void {
  const [events, needle] = [eventsOf(dataset), toNeedle(dataset, text)];
  for (let first = 0; first < matches.length; first += payloadsAtOnce) {
    checkpoint();
    markFrom(first, events, needle, matches);
  }
}

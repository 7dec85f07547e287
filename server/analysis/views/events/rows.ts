import { DotflameError } from '../../../contract/errors.ts';
import type { EventRow } from '../../../contract/schemas/events.ts';
import type { Dataset } from '../../../model/dataset.ts';
import { fieldSeparator, type EventTables, type EventType } from '../../../model/events.ts';
import { nameThreads } from '../threads/names.ts';

export interface Access {
  /** Whether payloads may be read at all, to show them or to search them. */
  payloads: boolean;
}

const utf8 = new TextDecoder();

export function eventsOf({ events, eventTypes }: Dataset): EventTables & { types: EventType[] } {
  if (!events || !eventTypes) throw new DotflameError('usage', 'This snapshot has no events: open a .nettrace file.');
  return { ...events, types: eventTypes };
}

export const startOfPayload = ({ payloads }: EventTables, payload: number): number =>
  payload ? payloads.end[payload - 1] : 0;

/** The text of the payloads from `first` to `last`, with terminators only between them. */
export const textOfPayloads = (events: EventTables, first: number, last: number): string =>
  utf8.decode(events.text.bytes.subarray(startOfPayload(events, first), events.payloads.end[last] - 1));

/** Each field is `NAME=VALUE`. */
export function readPayload(dataset: Dataset, row: number): { activity?: string; fields: string[] } {
  const events = eventsOf(dataset);
  const payload = events.rows.payload[row];
  const [activity, ...fields] = textOfPayloads(events, payload, payload).split(fieldSeparator);
  return { activity: activity ? splitField(activity).value : undefined, fields };
}

export function splitField(field: string): { name: string; value: string } {
  // A payload that is too long can be cut inside a name.
  const at = field.includes('=') ? field.indexOf('=') : field.length;
  return { name: field.slice(0, at), value: field.slice(at + 1) };
}

/** What anybody may see of an event. */
export function describeRow(dataset: Dataset, row: number): EventRow {
  const { rows, payloads, types } = eventsOf(dataset);
  const thread = rows.thread[row];
  return {
    number: row + 1,
    timeMs: rows.timeMs[row],
    ...types[payloads.type[rows.payload[row]]],
    thread: { id: dataset.threads[thread].id, name: nameThreads(dataset)[thread] },
  };
}

import { limits } from '../../model/limits.ts';
import { Words, type JsonReader } from '../text/json-reader.ts';
import type { OpenFrames } from '../text/open-frames.ts';
import type { TextWindow } from '../text/text-window.ts';
import { EventLayout, Slot, type ValueSpan } from './event-layout.ts';

const eventKeys = new Words(['type', 'frame', 'at']);
const eventTypes = new Words(['O', 'C']);

/** Learning a layout costs more than it saves in a file whose events all differ. */
const eventsBetweenLessons = 64;

export function readFrameNumber(json: JsonReader): number {
  const frame = json.number();
  // The number sizes a table, so it must be one that could be listed.
  if (frame !== (frame | 0) || frame < 0 || frame >= limits.names.most) throw json.invalid('the end of a frame number');
  return frame | 0;
}

function readEvent(window: TextWindow, json: JsonReader, frames: OpenFrames, spans?: ValueSpan[]): void {
  let type = '';
  let frame = -1;
  let at = NaN;
  for (let more = json.enterObject(); more; more = json.nextMember()) {
    const key = json.key(eventKeys);
    json.peek();
    const start = window.position;
    if (key === 'type') type = json.word(eventTypes);
    else if (key === 'frame') frame = readFrameNumber(json);
    else if (key === 'at') at = json.number();
    else json.skipValue();
    const quoteBytes = key === 'type' ? 1 : 0;
    if (key !== '') spans?.push({ slot: Slot[key], start: start + quoteBytes, end: window.position - quoteBytes });
  }
  if (type === '' || frame < 0 || Number.isNaN(at))
    throw json.invalid('the end of an event with type O or C, frame and at');
  if (type === 'O') frames.open(frame, at);
  else frames.close(frame, at);
}

/** Reads an evented profile's list of events. `onFirst` is told once that it is not empty. */
export function readEvents(window: TextWindow, json: JsonReader, frames: OpenFrames, onFirst: () => void): void {
  let layout: EventLayout | undefined;
  for (let more = json.enterArray(), parsed = 0; more; parsed++) {
    layout?.readRun(window, json, frames);
    const { position, refills } = window;
    const spans = parsed % eventsBetweenLessons === 0 ? [] : undefined;
    readEvent(window, json, frames, spans);
    if (parsed === 0) onFirst();
    more = json.nextElement();
    if (spans && more && window.refills === refills) layout = EventLayout.learn(window, position, spans) ?? layout;
  }
}

import type { JsonReader } from '../text/json-reader.ts';
import type { OpenFrames } from '../text/open-frames.ts';
import type { TextWindow } from '../text/text-window.ts';

export const Slot = { type: 0, frame: 1, at: 2 } as const;

/** Where one of an event's three values lies in the window. For the type it is the letter alone. */
export interface ValueSpan {
  slot: number;
  start: number;
  end: number;
}

const longestEventBytes = 400;
/** Enough for an event and for the number reader's own look-ahead, so that the window never moves in a run. */
const marginBytes = 1024;
const [letterO, letterC, zero] = [0x4f, 0x43, 0x30];

const isDigit = (byte: number): boolean => (byte - zero) >>> 0 < 10;

/**
 * A writer spells all its events alike, whatever its key order and spacing. This learns the text between one event's
 * values and then checks the next events against it four bytes at a time, which is several times as fast as parsing it
 * again. Any difference ends the run, and the general parser takes that event.
 */
export class EventLayout {
  private readonly slots: Int32Array;
  /** The four stretches around the values, as words with the masks of their used bytes, from `firstWords[stretch]` on. */
  private readonly words: Int32Array;
  private readonly masks: Int32Array;
  private readonly firstWords = new Int32Array(5);
  private readonly lengths = new Int32Array(4);

  /** From an event that began at `start`, when the window is at the next one's opening brace. */
  static learn({ bytes, position }: TextWindow, start: number, spans: ValueSpan[]): EventLayout | undefined {
    const isPlain = ({ slot, start, end }: ValueSpan): boolean =>
      slot === Slot.type ? end - start === 1 : isDigit(bytes[start]);
    if (spans.length !== 3 || !spans.every(isPlain) || position - start > longestEventBytes || bytes[position] !== 0x7b)
      return undefined;
    const starts = [start, ...spans.map(({ end }) => end)];
    const ends = [...spans.map((span) => span.start), position + 1];
    return new EventLayout(
      spans.map(({ slot }) => slot),
      starts.map((from, index) => bytes.subarray(from, ends[index])),
    );
  }

  private constructor(slots: number[], stretches: Buffer[]) {
    const [words, masks]: number[][] = [[], []];
    stretches.forEach((text, stretch) => {
      for (let offset = 0; offset < text.length; offset += 4) {
        const usedBytes = Math.min(4, text.length - offset);
        words.push(text.readUIntLE(offset, usedBytes));
        masks.push(2 ** (8 * usedBytes) - 1);
      }
      this.lengths[stretch] = text.length;
      this.firstWords[stretch + 1] = words.length;
    });
    [this.slots, this.words, this.masks] = [slots, words, masks].map((values) => Int32Array.from(values));
  }

  /** Reads events for as long as they have this layout, and leaves the window at the start of an event. */
  readRun(window: TextWindow, json: JsonReader, frames: OpenFrames): void {
    const { slots, words, masks, firstWords, lengths } = this;
    const { bytes } = window;
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    const limit = window.end - marginBytes;
    let eventStart = window.position;
    // Most events have the time of the one before, so its text is compared before it is parsed.
    let at = 0;
    let atStart = 0;
    let atLength = 0;

    events: while (eventStart < limit) {
      let position = eventStart;
      let type = 0;
      let frame = 0;
      for (let stretch = 0; ; stretch++) {
        for (let word = firstWords[stretch], offset = position; word < firstWords[stretch + 1]; word++, offset += 4) {
          if ((view.getInt32(offset, true) ^ words[word]) & masks[word]) break events;
        }
        position += lengths[stretch];
        if (stretch === 3) break;

        if (slots[stretch] === Slot.type) {
          type = bytes[position++];
          if (type !== letterO && type !== letterC) break events;
        } else if (!isDigit(bytes[position])) {
          break events;
        } else if (slots[stretch] === Slot.frame) {
          // Seven digits stay below the limit on frame numbers. An eighth fails the next stretch.
          for (const end = position + 7; position < end && isDigit(bytes[position]); position++)
            frame = frame * 10 + bytes[position] - zero;
        } else if (atLength >= 4 && isSameText(view, atStart, position, atLength + 1)) {
          position += atLength;
        } else {
          window.position = atStart = position;
          at = json.number();
          position = window.position;
          atLength = position - atStart;
        }
      }
      eventStart = position - 1;
      if (type === letterO) frames.open(frame, at);
      else frames.close(frame, at);
    }
    window.position = eventStart;
  }
}

/** `length` is at least 4. */
function isSameText(view: DataView, one: number, other: number, length: number): boolean {
  for (let offset = 0; offset < length - 4; offset += 4) {
    if (view.getInt32(one + offset, true) !== view.getInt32(other + offset, true)) return false;
  }
  return view.getInt32(one + length - 4, true) === view.getInt32(other + length - 4, true);
}

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readText } from '../text/read-text.ts';

/** A file read in pieces of 500 bytes never fills the margin that the learned layout needs, so it is parsed in full. */
function outcomeOf(text: string, pieceBytes: number) {
  const bytes = Buffer.from(text);
  const read = (into: Uint8Array, offset: number) =>
    offset < bytes.length ? bytes.copy(into, 0, offset, Math.min(bytes.length, offset + pieceBytes)) : 0;
  try {
    return readText({ sizeBytes: bytes.length, read });
  } catch (error) {
    return (error as Error).message;
  }
}

test('events read by their learned layout give what the general parser gives, in any spelling and after any damage', () => {
  const file = fc.record({
    keys: fc.shuffledSubarray(['type', 'frame', 'at'], { minLength: 3 }),
    space: fc.constantFrom('', ' ', '\r\n\t'),
    steps: fc.array(fc.constantFrom(0, 0, 0, 1, 0.125, 1000, 9999.5), { minLength: 200, maxLength: 200 }),
    damage: fc.option(
      fc.record({
        at: fc.double({ min: 0.1, max: 1, noNaN: true }),
        text: fc.constantFrom('', '7', ' ', '.', 'e1', '"', 'C', '-', '00000000'),
      }),
    ),
  });
  fc.assert(
    fc.property(file, ({ keys, space, steps, damage }) => {
      let at = 1000;
      const events = steps.map((step, index) => {
        const values = { type: index % 4 < 2 ? '"O"' : '"C"', frame: [0, 1, 1, 0][index % 4], at: (at += step) };
        return `{${space}${keys.map((key) => `"${key}":${space}${values[key]}`).join(`,${space}`)}${space}}`;
      });
      const whole = `{"shared":{"frames":[{"name":"a"},{"name":"b"}]},"profiles":[{"type":"evented","unit":"milliseconds","events":[${events.join(`,${space}`)}]}]}`;
      const cut = Math.floor((damage?.at ?? 1) * whole.length);
      const text = whole.slice(0, cut) + (damage?.text ?? '') + whole.slice(cut + 1);
      const outcome = outcomeOf(text, Infinity);
      expect(outcome).toEqual(outcomeOf(text, 500));
      if (!damage) expect(outcome).toMatchObject({ warnings: [] });
    }),
    { seed: 7, numRuns: 400 },
  );
});

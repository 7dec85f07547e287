import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ask, drawProfile } from '../testing/drawn-profile.ts';
import { sumOf } from './support/sums.ts';
import { buildHotspots } from './views/tables/hotspots.ts';
import { buildGraph } from './select/tree/graph.ts';

const row = fc.record({
  thread: fc.constantFrom('1', '2'),
  stack: fc.array(fc.constantFrom('A', 'B', 'C', 'System.Linq!System.D', '[Native code]'), {
    minLength: 1,
    maxLength: 6,
  }),
  weight: fc.integer({ min: 1, max: 5000 }),
});

test('own values sum to the total, and an inclusive value is the weight of the stacks that hold the method', () => {
  fc.assert(
    fc.property(fc.array(row, { minLength: 1, maxLength: 30 }), (rows) => {
      const profile = drawProfile(
        rows.map(({ thread, stack, weight }) => `${thread}: ${stack.join(';')} ${weight}`).join('\n'),
        { stackCap: 6 },
      );
      const total = sumOf(rows, ({ weight }) => weight);
      const table = buildHotspots(...ask(profile, { state: 'all' }), 'exclusive', { offset: 0, limit: 10 });
      expect(table.total).toBe(total);
      expect(sumOf([...table.rows, ...table.outsideMethods], ({ exclusive }) => exclusive)).toBe(total);
      for (const { method, inclusive } of table.rows) {
        expect(inclusive).toBeLessThanOrEqual(total);
        expect(inclusive).toBe(
          sumOf(rows, ({ stack, weight }) => (stack.some((frame) => frame.endsWith(method.name)) ? weight : 0)),
        );
      }

      const { frames } = buildGraph(...ask(profile, { state: 'all' }));
      for (const [index, frame] of frames.entries()) {
        const children = frames.filter(({ parent }) => parent === index);
        if (frame.method >= 0)
          expect(frame.exclusive + sumOf(children, ({ inclusive }) => inclusive)).toBe(frame.inclusive);
      }
    }),
    { seed: 1, numRuns: 200 },
  );
});

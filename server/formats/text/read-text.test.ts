import fc from 'fast-check';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { DotflameError } from '../../contract/errors.ts';
import { FunctionKind } from '../../model/dataset.ts';
import { exclusiveOf, inclusiveOf, readBytes, stacksOf, totalOf, warningsOf } from '../../testing/read-text-support.ts';
import { detect } from '../detect.ts';
import { parseFunctionName } from './frame-text.ts';

const input = (name: string) => readFileSync(join(import.meta.dirname, '../../testing/inputs', name));
const expected = JSON.parse(input('expected.json').toString());

const grouping = ['Process64 Shop (41) Args: --key a;b', '(Non-Activities)', 'Threads', 'Thread (7)'];
const stack = [...grouping, 'Shop.il!Shop.Größe.𝛌("\\")', 'CPU_TIME'];
const events = [...stack.keys()].map((frame) => ({ frame, opens: true, ms: 1.5 }));
events.push(...events.toReversed().map(({ frame }) => ({ frame, opens: false, ms: 11.5 })));
const speedscope = {
  exporter: 'Microsoft.Diagnostics.Tracing.TraceEvent@3.1.21.0',
  ignored: [{ deep: [true, false, null, -1e-3, {}, []] }],
  shared: { frames: stack.map((name) => ({ name })) },
  profiles: [
    {
      type: 'evented',
      name: 'Thread (7)',
      unit: 'milliseconds',
      startValue: 1.5,
      endValue: 11.5,
      events: events.map(({ frame, opens, ms }) => ({ type: opens ? 'O' : 'C', frame, at: ms })),
    },
  ],
};
const sampled = {
  shared: speedscope.shared,
  profiles: [{ type: 'sampled', name: 'one', unit: 'bytes', samples: [[4], [4, 4], [4]], weights: [1, 2, 7] }],
};
const chromium = (version: string, ticksPerMs: number, tids = [7]) => ({
  otherData: { exporter: `Microsoft.Diagnostics.Tracing.TraceEvent@${version}` },
  traceEvents: events.flatMap(({ frame, opens, ms }) =>
    tids.map((tid) => {
      const name = stack[frame].split('!').at(-1);
      return { name, cat: 'sampleEvent', ph: opens ? 'B' : 'E', ts: ms * ticksPerMs, pid: 41, tid, sf: frame };
    }),
  ),
  stackFrames: { ...stack.map((text) => ({ name: text.split('!').at(-1), category: /^(.*)!/.exec(text)?.[1] ?? '' })) },
});
const instrumented = [
  { ph: 'M', name: 'thread_name', pid: 1, tid: 2, args: { name: 'Main' } },
  { ph: 'X', name: 'b', pid: 1, tid: 2, ts: 5100, dur: 200 },
  { ph: 'X', name: 'b', pid: 1, tid: 2, ts: 5300, dur: 100 },
  { ph: 'B', name: 'a', pid: 1, tid: 2, ts: 5000 },
  { ph: 'E', pid: 1, tid: 2, ts: 6000 },
];
const documents = [speedscope, sampled, chromium('3.1.21.0', 1000), instrumented];
const collapsed = `${stack.join(';')} 4\n${stack.join(';')} 6\n`;
const texts = [...documents.map((document) => JSON.stringify(document, null, 1)), collapsed];

describe('the sample inputs', () => {
  test.each(Object.keys(expected).filter((name) => /\.(json|folded|NETTRACE)$/.test(name)))('%s', (name) => {
    const { refused, total, exclusive, inclusive = {}, warns = false } = expected[name];
    if (refused) return expect(() => readBytes(input(name))).toThrow(/byte offset \d+/);
    const profile = readBytes(input(name));
    expect(totalOf(profile)).toBeCloseTo(total, 9);
    expect(exclusiveOf(profile)).toEqual(exclusive);
    expect(inclusiveOf(profile)).toMatchObject(inclusive);
    expect(profile.warnings.length > 0).toBe(warns);
  });
});

describe("dotnet-trace's pseudo-frames", () => {
  const exports = [speedscope, chromium('3.1.10.0', 1000), chromium('3.0.7.0', 1)].map((file) => JSON.stringify(file));
  test.each([...[...exports, collapsed].entries()])('become state in export %i', (_, text) => {
    const { description, threads, functions, metrics, warnings } = readBytes(text);
    expect(description).toMatchObject({ program: 'Shop', processId: 41, commandLine: 'Shop --key a;b', stackCap: 100 });
    expect(threads).toEqual([{ id: '7', name: '' }]);
    expect(functions).toMatchObject({
      module: ['', 'Shop'],
      name: ['<root>', 'Shop.Größe.𝛌'],
      signature: ['', '("\\")'],
    });
    expect([...metrics[0].rows.weight]).toEqual([10]);
    expect(metrics[0].rows.sampleType).toEqual(Uint8Array.of(2));
    expect(metrics[0].rows.startMs).toEqual(text === collapsed ? undefined : Float64Array.of(1.5));
    expect(warnings).toEqual([]);
  });

  test('survive a tool that writes every number as a float', () => {
    expect(readBytes(exports[1].replace(/(?<=":\d+)(?=[,}])/g, '.0'))).toEqual(readBytes(exports[1]));
  });

  test('survive a tool that mixes the threads', () => {
    const profile = readBytes(JSON.stringify(chromium('3.1.21.0', 1000, [7, 8])));
    expect([totalOf(profile), profile.threads.length, warningsOf(profile)]).toEqual([20, 2, []]);
  });
});

test('instrumented events count calls', () => {
  const profile = readBytes(JSON.stringify(instrumented));
  expect(profile.description).toMatchObject({ payloadType: 'tracing', counts: 'calls', durationMs: 1 });
  expect(profile.threads).toEqual([{ id: '2', name: 'Main' }]);
  expect(stacksOf(profile)).toEqual({ a: 0.7, 'a;b': 0.3 });
  expect(profile.metrics[0].rows.count).toEqual(Uint32Array.of(1, 2, 0));
});

test('a file truncated gives what it has, unless names or units are lost', () => {
  const text = JSON.stringify(speedscope);
  const profile = readBytes(text.slice(0, -30));
  expect([totalOf(profile), warningsOf(profile)]).toEqual([10, ['cut-short']]);
  const framesLast = JSON.stringify({ profiles: speedscope.profiles, shared: speedscope.shared });
  expect(() => readBytes(framesLast.slice(0, -30))).toThrow(/truncated before the names/);
});

test.each(['utf8', 'utf16le'] as const)('invalid JSON in %s is refused at its byte', (encoding) => {
  const [before, after] = JSON.stringify(speedscope).split('"events"');
  expect(() => readBytes(Buffer.from(`${before}@"events"${after}`, encoding))).toThrow(
    `byte offset ${Buffer.byteLength(before, encoding)},`,
  );
});

test('limits refuse', () => {
  expect(() => readBytes(`a;b 1\n${'f;'.repeat(100_000)}f 1\n`)).toThrow(/100,000 frames/);
  expect(() => readBytes(`a;b 1\n${'f'.repeat(65_537)} 1\n`)).toThrow(/65,536 characters/);
  expect(() => readBytes(JSON.stringify(speedscope).replace('"frame":0', '"frame":2000000000'))).toThrow(
    /frame number/,
  );
});

test.each([
  ['A.ni!N.T.M(!0,method void *(int32))', 'A', 'N.T.M', '(!0,method void *(int32))', FunctionKind.method],
  ['A!?', '', '[unnamed frame]', '', FunctionKind.unnamed],
  ['[Native code]', '', '[Native code]', '', FunctionKind.special],
  ['STARTING TASK', '', 'STARTING TASK', '', FunctionKind.special],
  ['operator!=(a, b)', '', 'operator!=(a, b)', '', FunctionKind.method],
  ['work (app.py:3)', '', 'work (app.py:3)', '', FunctionKind.method],
])('the frame %s', (text, module, name, signature, kind) => {
  expect(parseFunctionName(text)).toEqual({ module, name, signature, kind });
});

test.each([
  '# Title\n\nRun it; see chapter 2\n',
  '2024-01-01 10:00:00 a;b took 5\n',
  'name;place\nAda;Room 5\nBob;Room 6\nCy;Room 7\n',
  'let a = 1;let b = 2\n',
  '<a>&lt;b 1</a>',
  '{"name":"x","profiles":{"http":{}}}',
  '{"snapshot":{"traceEvents":[]}}',
  'a;b\x01 1\n',
])('%j is no profile', (text) => {
  expect(detect(Buffer.from(text), 'x').refusal).toBeDefined();
});

test('JSON in a code fence is refused for that', () => {
  expect(detect(Buffer.from(`\`\`\`json\n${texts[0]}\n\`\`\`\n`), 'x').refusal).toContain('code fence');
});

describe('properties', () => {
  const seeded = { seed: 1, numRuns: 300 };

  test('chunks, encoding and line ends do not matter', () => {
    const encodings = fc.constantFrom(
      (text: string) => Buffer.from(text),
      (text: string) => Buffer.from(text, 'utf16le'),
      (text: string) => Buffer.from(text, 'utf16le').swap16(),
    );
    const parts = [
      fc.constantFrom(...texts),
      encodings,
      fc.constantFrom('', '\ufeff'),
      fc.constantFrom('\n', '\r\n', '\r'),
    ] as const;
    const property = fc.property(
      ...parts,
      fc.integer({ min: 1, max: 50 }),
      (text, encode, mark, lineEnd, chunkBytes) => {
        expect(readBytes(encode(mark + text.replaceAll('\n', lineEnd)), chunkBytes)).toEqual(readBytes(text));
      },
    );
    fc.assert(property, seeded);
  });

  test('the order of keys does not matter', () => {
    const property = fc.property(
      fc.constantFrom<unknown>(...documents),
      fc.infiniteStream(fc.nat()),
      (document, ranks) => {
        const shuffled = JSON.stringify(document, (_, value) => {
          if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
          const ranked = Object.entries(value).map((entry) => ({ entry, rank: ranks.next().value as number }));
          return Object.fromEntries(ranked.sort((a, b) => a.rank - b.rank).map(({ entry }) => entry));
        });
        expect(readBytes(shuffled)).toEqual(readBytes(JSON.stringify(document)));
      },
    );
    fc.assert(property, seeded);
  });

  test('a cut or altered file gives a sound profile or a clear error', () => {
    const byte = fc.oneof(fc.nat(255), fc.constantFrom(...Buffer.from('0123456789-e"{}[],;\\')));
    const edits = fc.array(fc.tuple(fc.nat(9999), byte), { maxLength: 2 });
    const property = fc.property(fc.constantFrom(...texts), edits, fc.nat(3000), (text, changes, cut) => {
      const bytes = Buffer.from(text);
      for (const [place, value] of changes) bytes[place % bytes.length] = value;
      let profile;
      try {
        profile = readBytes(bytes.subarray(0, cut));
      } catch (error) {
        expect(error).toBeInstanceOf(DotflameError);
        return void expect((error as Error).message).toMatch(/; .*\.$/s);
      }
      const { node, thread, weight } = profile.metrics[0].rows;
      expect(weight.every((value) => value >= 0 && value < Infinity)).toBe(true);
      expect(node.every((value) => value < profile.tree.fn.length)).toBe(true);
      expect(thread.every((value) => value < profile.threads.length)).toBe(true);
      expect(Math.max(0, ...Object.values(inclusiveOf(profile)))).toBeLessThanOrEqual(
        totalOf(profile) * (1 + 1e-9) + 1e-6,
      );
    });
    fc.assert(property, { ...seeded, numRuns: 3000 });
  });
});

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { corpus, skipCorpus } from '../../testing/programs.ts';
import { exclusiveOf, stacksOf, totalOf, warningsOf } from '../../testing/read-text-support.ts';
import { readTextFile } from './read-text.ts';

const repaired = ['events-repaired'];
const simple = { 'a;b;c': 5, 'a;b;d': 4, 'a;b': 5 };
const simpleTimes = (factor: number) =>
  Object.fromEntries(Object.entries(simple).map(([stack, n]) => [stack, n * factor]));
const simpleEvents = { alpha: 2, 'alpha;beta': 3, 'alpha;beta;gamma': 5, 'alpha;beta;epsilon': 4 };
const nestedFour = { alpha: 12, 'alpha;beta': 2, 'alpha;beta;gamma': 2, 'alpha;gamma': 2, 'alpha;gamma;beta': 2 };
const hermes = (n: number, at: string) =>
  `function${n}(http://localhost:8081/index.bundle?platform=android&dev=false&minify=false&app=org.toshi&modulesOnly=false&runModule=true:${at})`;

/** Own weight by stack; Trace Event files in microseconds. */
const projectFiles: Record<string, [stacks: Record<string, number> | 'summed', warnings?: string[]]> = {
  'speedscope/invalid/out-of-order-events.json': [{ A: 1, 'B;A': 1, 'B;A;A': 1 }, repaired],
  'speedscope/invalid/incomplete-trace.json': [{ A: 100 }, repaired],
  'speedscope/0.0.1/simple.speedscope.json': [simple],
  'speedscope/0.0.1/simple-no-pretty-print.speedscope.json': [simple],
  'speedscope/0.6.0/two-sampled.speedscope.json': [simpleTimes(2000)],
  'speedscope/0.1.2/simple-sampled.speedscope.json': [simpleTimes(1000)],
  'stackcollapse/perf-vertx-stacks-01-collapsed-all.txt': ['summed'],
  'stackcollapse/recursion.txt': ['summed'],
  'stackcollapse/alternating.txt': ['summed'],
  'stackcollapse/tall.txt': ['summed'],
  'stackcollapse/simple.txt': [simple],
  'stackcollapse/simple-crlf.txt': [simple],
  'stackcollapse/simple-utf16-be.txt': [simple],
  'stackcollapse/simple-utf16-le.txt': [simple],
  'stackcollapse/simple-with-invalids.txt': [simple, ['lines-skipped']],
  'trace-event/mismatched-args.json': [{ A: 10 }],
  'trace-event/zero-duration-events.json': [{ A: 10 }],
  'trace-event/x-events-matching-start.json': [nestedFour],
  'trace-event/x-events-matching-end.json': [nestedFour],
  'trace-event/simple.json': [simpleEvents],
  'trace-event/simple-partial.json': [simpleEvents],
  'trace-event/simple-partial-trailing-comma.json': [simpleEvents],
  'trace-event/simple-partial-whitespace.json': [simpleEvents],
  'trace-event/multiprocess.json': [{ alpha: 1, beta: 1, gamma: 1, delta: 1, epsilon: 1, phi: 1, zeta: 1, eta: 1 }],
  'trace-event/must-retain-original-order.json': [{ A: 2, 'A;B': 2, 'A;B;C': 2, X: 3 }],
  'trace-event/not-enough-end-events.json': [{ A: 1, 'A;A': 9, 'A;A;A': 1 }, repaired],
  'trace-event/mismatched-name.json': [{ alpha: 10 }, repaired],
  'trace-event/simple-hermes.json': [{ '[root]': 2, '[root];beta': 12 }],
  'trace-event/hermes-multiple-frames.json': [
    { '[root]': 4, '[root];beta': 1, '[root];gamma': 3, '[root];gamma;beta': 6 },
  ],
  'trace-event/simple-object.json': [{ alpha: 2, 'alpha;beta': 8, 'alpha;beta;[unnamed frame]': 4 }],
  'trace-event/too-many-end-events.json': [{ alpha: 2, 'alpha;beta': 12 }, repaired],
  'trace-event/unbalanced-args.json': [{ A: 2, 'A;A': 8 }],
  'trace-event/simple-with-samples.json': [
    {
      '[root]': 4440 + 16330 + 10009,
      [`[root];${hermes(1, '1:1')}`]: 13326,
      [`[root];${hermes(2, '418874:4')};${hermes(3, '17:3')}`]: 10605,
      '[root];[GC Young Gen]': 10000,
    },
  ],
  'trace-event/multi-thread-with-samples.json': [
    {
      '[root]': 20770,
      '[root];function1': 13326,
      '[root thread 2]': 30770,
      '[root thread 2];function3': 13326,
      '[root thread 2];function4': 10000,
    },
  ],
  'trace-event/only-begin-events.json': [{ A: 1, 'A;B': 1 }, repaired],
  'trace-event/invalid-x-nesting.json': [{ alpha: 5, 'alpha;beta': 5 }, repaired],
  'trace-event/matching-x.json': [{ alpha: 8, 'alpha;beta;gamma': 1, 'alpha;gamma;beta': 1 }],
  'trace-event/end-event-with-empty-stack.json': [{ alpha: 1 }, repaired],
  'trace-event/simultaneous-anonymous-calls.json': [
    { anonymous: 1, 'anonymous;anonymous;function1;anonymous': 2, 'anonymous;anonymous;anonymous': 2 },
  ],
  'trace-event/bex-interaction.json': [
    { 'A;B': 2, 'C;D': 2, F: 1, 'F;E': 1, G: 1, 'G;H': 1, J: 1, 'J;I': 1, K: 1, 'K;L': 1 },
  ],
  'trace-event/out-of-order.json': [{ A: 2, 'A;B': 2, 'A;B;C': 6 }],
  'trace-event/event-reordering-name-match.json': [{ alpha: 9, 'alpha;beta;gamma': 1 }],
  'trace-event/out-of-order-unbalanced-name.json': [{ alpha: 1, 'alpha;beta': 8 }, repaired],
  'trace-event/end-non-top-of-stack.json': [{ A: 1, 'A;B': 9, Z: 1 }, repaired],
  'trace-event/unbalanced-name.json': [{ alpha: 1, 'alpha;beta': 8 }, repaired],
};

function sumLines(path: string): Record<string, number> {
  const sums: Record<string, number> = {};
  for (const [, stack, count] of readFileSync(path, 'utf8')
    .replace(/_\[[kj]\]/g, '')
    .matchAll(/^(.*?);? +(\d+)$/gm)) {
    sums[stack] = (sums[stack] ?? 0) + Number(count);
  }
  return sums;
}

describe.skipIf(skipCorpus)('the corpus', () => {
  const project = join(corpus, 'speedscope-project');

  test("every one of speedscope's own samples has an expectation", () => {
    const files = readdirSync(project, { recursive: true, encoding: 'utf8' }).filter((file) =>
      /\.(json|txt)$/.test(file),
    );
    expect(files.map((file) => file.replaceAll('\\', '/')).sort()).toEqual(Object.keys(projectFiles).sort());
  });

  test.each(Object.entries(projectFiles))('%s', (file, [stacks, warnings = []]) => {
    const path = join(project, file);
    const profile = readTextFile(path);
    const scale = file.startsWith('trace-event') ? 1000 : 1;
    expect(stacksOf(profile, scale)).toEqual(stacks === 'summed' ? sumLines(path) : stacks);
    expect(warningsOf(profile)).toEqual(warnings);
    expect(new Set(profile.threads.map(({ id }) => id)).size).toBe(profile.threads.length);
  });

  const traces = skipCorpus ? {} : JSON.parse(readFileSync(join(corpus, 'expected', 'traces.json'), 'utf8'));
  test.each(Object.keys(traces).filter((file) => file.endsWith('.json')))('%s', (file) => {
    const { totalMs, topExclusive, damaged } = traces[file];
    const profile = readTextFile(join(corpus, file));
    const exclusive = exclusiveOf(profile);
    expect(totalOf(profile)).toBeCloseTo(totalMs, 3);
    for (const { name, ms } of topExclusive) expect(exclusive[name] ?? 0, name).toBeCloseTo(ms, 3);
    expect(warningsOf(profile)).toEqual(damaged ? repaired : []);
    expect(profile.description.stackCap).toBe(100);
  });

  test("a BenchmarkDotNet export's command line and measured iterations", () => {
    const {
      description,
      measuredMs = [],
      ...rest
    } = readTextFile(join(corpus, 'speedscope/net10-hotloop.speedscope.json'));
    expect(description).toMatchObject({ program: 'dotnet', processId: 60832 });
    expect(description.commandLine).toContain('--anonymousPipes');
    expect(JSON.stringify(rest)).not.toMatch(/anonymousPipes|Activity Workload/);
    expect(measuredMs.length).toBeGreaterThan(0);
    expect(measuredMs.flat()).toEqual(measuredMs.flat().sort((a, b) => a - b));
  });
});

import { mkdirSync } from 'node:fs';
import { openSnapshot } from '../../../server/cli/open-snapshot.ts';
import type { GateResult } from '../../../server/contract/gate.ts';
import { defaultQuery } from '../../../server/contract/query.ts';
import type { Dataset } from '../../../server/model/dataset.ts';
import { runQuery } from '../../../server/queries/run.ts';
import { tempFolder } from '../../../server/testing/programs.ts';
import { report } from '../measure.ts';
import { programs, publish, recordAll, runCounts, runsOf, type Build, type Machine } from './record.ts';

/** The stage that each program repeats to be slower by computing. */
const repeated = {
  importer: 'CountPending',
  pipeline: 'Zip',
  thumbnails: 'Encode',
  logs: 'Rank',
  passwords: 'Derive',
  service: 'Render',
};

function isRight(
  program: keyof typeof repeated,
  build: Build,
  { verdict, judgement: { outcome, causes } }: GateResult,
): boolean {
  if (build === 'plain' || build === 'fixed')
    return verdict === 'pass' && outcome === (build === 'plain' ? 'same' : 'faster');
  // The JIT may inline a stage into the method that repeats it, or end that with a jump.
  const names = { computing: `${repeated[program]}|Extra`, waiting: 'Throttle', allocating: 'CopyHistory' };
  return verdict === 'fail' && new RegExp(names[build]).test(causes.find(({ amount }) => amount > 0)?.method ?? '');
}

const gate = (before: Dataset[], after: Dataset[]): GateResult =>
  runQuery(
    'gate',
    [...before, ...after],
    { ...defaultQuery, metric: 'time', base: before.map((_, run) => run).join('|') },
    { limitPercent: 10 },
  );

/** Each run of a build against each plain one, or each two of a build against three plain ones. */
function pairsOf(plain: Dataset[], runs: Dataset[], areSeveral: boolean): [before: Dataset[], after: Dataset[]][] {
  const afters = areSeveral
    ? runs.flatMap((run, index) => runs.slice(index + 1).map((other) => [run, other]))
    : runs.map((run) => [run]);
  return afters.flatMap((after) => {
    const others = plain.filter((run) => !after.includes(run));
    const befores = others.map((run, index) =>
      areSeveral ? [0, 1, 2].map((step) => others[(index + step) % others.length]) : [run],
    );
    return (areSeveral && runs === plain ? befores.slice(0, 1) : befores).map((before): [Dataset[], Dataset[]] => [
      before,
      after,
    ]);
  });
}

async function score(folder: string, machine: Machine, areSeveral: boolean): Promise<void> {
  const results: { program: string; build: Build; isRight: boolean; said: string }[] = [];
  for (const program of programs) {
    const open = (build: Build): Promise<Dataset[]> =>
      Promise.all(runsOf(folder, machine, program, build).map((file) => openSnapshot(file)));
    const plain = await open('plain');
    for (const build of Object.keys(runCounts) as Build[])
      for (const pair of pairsOf(plain, build === 'plain' ? plain : await open(build), areSeveral)) {
        const result = gate(...pair);
        results.push({
          program,
          build,
          isRight: isRight(program, build, result),
          said: `${result.judgement.outcome}, ${result.verdict}`,
        });
      }
  }
  const rows: [string, Build[], number][] = [
    ['reruns called the same', ['plain'], 1],
    ['slowdowns failed and named', ['computing', 'waiting', 'allocating'], 0.95],
    ['fixes called faster', ['fixed'], 1],
  ];
  for (const [label, builds, target] of rows) {
    const all = results.filter(({ build }) => builds.includes(build));
    const misses = all.filter((each) => !each.isRight);
    const kinds = misses.map(({ program, build, said }) => `${program} ${build} (${said})`);
    const tally = [...new Set(kinds)].map((kind) => `${kinds.filter((each) => each === kind).length} ${kind}`);
    const share = 1 - misses.length / all.length;
    report(
      `${machine}, ${areSeveral ? '3 runs against 2' : 'single runs'}: ${label}`,
      `${all.length - misses.length} of ${all.length}`,
      tally.join(', '),
      `${(100 * share).toFixed(1)}%`,
      share >= target,
    );
  }
}

/** How often `diff --fail-over 10` is right. Recordings in DOTFLAME_GATE_FOLDER are kept, and scored again. */
export async function gateRates(): Promise<void> {
  const [dll, folder] = [await publish(), process.env.DOTFLAME_GATE_FOLDER ?? tempFolder()];
  mkdirSync(folder, { recursive: true });
  for (const machine of ['quiet', 'busy'] as const) {
    await recordAll(dll, folder, machine);
    for (const areSeveral of [false, true]) await score(folder, machine, areSeveral);
  }
}

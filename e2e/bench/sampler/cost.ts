import { statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { formatBytes, formatCount } from '../../../server/contract/format.ts';
import { median, report } from '../measure.ts';
import { chosen, windowSeconds } from './cells.ts';
import { chosenEngines, describeEngine, isExact, recordDuring } from './engines.ts';
import { withProgram, type Launch, type Program } from './programs.ts';

const cells: Record<string, Omit<Launch, 'runtime'>> = {
  'idle-4': { name: 'micro', idleThreads: 4 },
  'idle-200': { name: 'micro', idleThreads: 200 },
  'idle-1000': { name: 'micro', idleThreads: 1000 },
  service: { name: 'service' },
};
const leastThroughput: Partial<Record<string, number>> = { perf: 0.97, ptrace: 0.95 };
const mostBytesPerMinute = 10e6;

interface Window {
  perSecond: number;
  /** To the mean of the unrecorded windows on either side, which cancels the machine's drift. */
  ratio: number;
  fileBytes: number;
}

export const mean = (values: number[]): number => values.reduce((a, b) => a + b) / values.length;

export function standardError(values: number[]): number {
  const middle = mean(values);
  return Math.sqrt(mean(values.map((value) => (value - middle) ** 2)) / (values.length - 1));
}

async function stepsPerSecond(program: Program, seconds: number): Promise<number> {
  const before = await program.progress();
  await sleep(1000 * seconds);
  const after = await program.progress();
  return (after.steps - before.steps) / (after.seconds - before.seconds);
}

/** Many short windows, since the machine's speed wanders within seconds. dotnet-trace costs enough to show in few. */
async function alternate(program: Program, engines: string[], rounds: number, seconds: number) {
  const windows = new Map(engines.map((engine): [string, Window[]] => [engine, []]));
  // The first recording also compiles the code that writes events.
  await recordDuring(engines[0], program.pid, () => sleep(1000));
  await sleep(1000);
  let before = await stepsPerSecond(program, seconds);
  for (let round = 0; round < rounds; round++) {
    for (const engine of engines.filter((each) => each !== 'dotnet-trace' || round % 4 === 3)) {
      const { file, result } = await recordDuring(engine, program.pid, () => stepsPerSecond(program, seconds));
      const after = await stepsPerSecond(program, seconds);
      const ratio = result / mean([before, after]);
      windows.get(engine)?.push({ perSecond: result, ratio, fileBytes: statSync(file).size });
      before = after;
    }
  }
  return windows;
}

function reportThroughput(title: string, least: number | undefined, windows: Window[]): void {
  const ratios = windows.map(({ ratio }) => ratio);
  if (process.env.DOTFLAME_BENCH_VERBOSE) console.error(title, ...ratios.map((ratio) => ratio.toFixed(3)));
  const rate = (values: number[]): string => `${formatCount(Math.round(mean(values)))} a second`;
  const error = ratios.length > 1 ? ` ± ${(100 * standardError(ratios)).toFixed(1)}` : '';
  report(
    title,
    rate(windows.map(({ perSecond }) => perSecond)),
    `unrecorded: ${rate(windows.map(({ perSecond, ratio }) => perSecond / ratio))}`,
    `${(100 * mean(ratios)).toFixed(1)}${error}% (n = ${ratios.length})`,
    least === undefined ? undefined : mean(ratios) >= least,
  );
}

/** The names are in a file once however long it is, so only what a longer recording adds is scaled up. */
async function reportSize(title: string, { pid }: Program, engine: string, windows: Window[], seconds: number) {
  const longSeconds = 8 * seconds;
  const { file } = await recordDuring(engine, pid, () => sleep(1000 * longSeconds));
  const shortBytes = median(windows.map(({ fileBytes }) => fileBytes));
  const bytes = shortBytes + ((statSync(file).size - shortBytes) * (60 - seconds)) / (longSeconds - seconds);
  const holds = isExact(engine) ? bytes < mostBytesPerMinute : undefined;
  report(`${title}, the file of a minute`, formatBytes(Math.round(bytes)), '', '', holds);
}

/** Throughput while recorded, as a share of that of the same process while not. */
export async function samplerCost(runs: number): Promise<void> {
  if (process.platform !== 'linux') return report('Cost of the sampler', 'skipped: it needs Linux', '', '');
  const engines = chosenEngines();
  const seconds = windowSeconds(1.5);
  for (const cell of chosen('DOTFLAME_BENCH_PROGRAMS', Object.keys(cells))) {
    const { idleThreads } = cells[cell];
    const work = idleThreads ? `Computing beside ${formatCount(idleThreads)} idle threads` : 'A saturated service';
    await withProgram({ ...cells[cell], runtime: '10' }, async (program) => {
      for (const [engine, windows] of await alternate(program, engines, 4 * runs, seconds)) {
        const title = `${work}, ${describeEngine(engine)}`;
        reportThroughput(title, leastThroughput[engine], windows);
        if (idleThreads === 200) await reportSize(title, program, engine, windows, seconds);
      }
    });
  }
}

/** A recording's window is long enough for several slices, and includes the first, which the reserve makes the longest. */
const budgets = [
  { name: 'service', way: 'record --requests', least: 0.85, seconds: 10, rounds: 1 },
  { name: 'service', way: 'record --allocations', least: 0.9, seconds: 5, rounds: 2 },
  { name: 'service', way: 'monitor', least: 0.97, seconds: 1.5, rounds: 4 },
  { name: 'throwing', way: 'record', least: 0.8, seconds: 10, rounds: 1 },
];

/** The same for the costly kinds of recording. */
export async function budgetCost(runs: number): Promise<void> {
  if (process.platform !== 'linux') return report('Cost of recording', 'skipped: it needs Linux', '', '');
  const ways = chosen(
    'DOTFLAME_BENCH_WAYS',
    budgets.map(({ way }) => way),
  );
  for (const { name, way, least, seconds, rounds } of budgets.filter(({ way }) => ways.includes(way))) {
    await withProgram({ name, runtime: '10' }, async (program) => {
      const windows = (await alternate(program, [way], rounds * runs, seconds)).get(way) ?? [];
      const title = `${name === 'service' ? 'A saturated service' : 'A loop that throws'}, \`${way}\``;
      reportThroughput(title, least, windows);
      const bytes = median(windows.map(({ fileBytes }) => fileBytes));
      if (bytes) report(`${title}, its file`, `${formatBytes(Math.round(bytes / seconds))} a second`, '', '');
    });
  }
}

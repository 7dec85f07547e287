import { setTimeout as sleep } from 'node:timers/promises';
import { formatCount } from '../../../server/contract/format.ts';
import { report } from '../measure.ts';
import { chosen, windowSeconds } from './cells.ts';
import { chosenEngines, describeEngine, isExact, recordDuring } from './engines.ts';
import { withProgram, type Program } from './programs.ts';
import { recordedStacks } from './recorded-stacks.ts';
import { withPerf } from './reference/perf.ts';
import { referenceStacks } from './reference/stacks.ts';
import { differences, sharesOf, type Difference, type Shares, type Stack } from './shares.ts';

const programs = ['pipeline', 'compiler', 'images', 'service', 'micro'];
/** In the order of Micro.Ticks. */
const timedMethods = ['Cosines', 'Arithmetic', 'CopyObjects', 'LookUp', 'Hash', 'Format'].map(
  (name) => `Cases.Sampler.Micro.${name}()`,
);
const allowedPoints = 3;
const allowedBroken = 1;

/** The last two parts of its name, without the arguments of the method and of generic types. */
const shortName = (method: string): string =>
  method
    .replace(/\(.*|`\d+|(?<=.)\[[^(]*\]/g, '')
    .split(/(?<!\.)\./)
    .slice(-2)
    .join('.')
    .replaceAll('|', '\\|');

const percent = (share: number): string => `${share.toFixed(1)}%`;

const describe = ({ method, measured, reference, points }: Difference): string =>
  `${points.toFixed(1)} points (\`${shortName(method)}\`, ${percent(measured)} for ${percent(reference)})`;

function largest(title: string, all: Difference[]): Difference {
  if (process.env.DOTFLAME_BENCH_VERBOSE) {
    console.error(`${title}: difference, measured, reference`);
    for (const { method, measured, reference, points } of all.slice(0, 15))
      console.error(...[points, measured, reference].map((each) => each.toFixed(2).padStart(6)), method.slice(0, 200));
  }
  return all[0];
}

/** The clock covers the six methods and nothing else, so both sides are scaled to their sum. */
function fromClock(title: string, { total }: Shares, ticks: number[]): Difference {
  const scaled = (amounts: number[]): Map<string, number> => {
    const sum = amounts.reduce((a, b) => a + b) || 1;
    return new Map(timedMethods.map((method, index) => [method, (100 * amounts[index]) / sum]));
  };
  return largest(title, differences(scaled(timedMethods.map((method) => total.get(method) ?? 0)), scaled(ticks)));
}

async function ticksDuring(program: Program, seconds: number): Promise<number[]> {
  const before = await program.progress();
  await sleep(1000 * seconds);
  return (await program.progress()).ticks.map((ticks, index) => ticks - before.ticks[index]);
}

/** The runtime's sampler changes what the program does, so it is held against the undisturbed time just before. */
async function recordBoth(program: Program, engine: string) {
  const seconds = windowSeconds(isExact(engine) ? 25 : 4);
  const wait = () => ticksDuring(program, seconds);
  if (isExact(engine)) {
    const { perfData, result } = await withPerf(program.pid, (counting) =>
      recordDuring(engine, program.pid, () => counting(wait)),
    );
    return { perfData, file: result.file, ticks: result.result };
  }
  const { perfData, result: ticks } = await withPerf(program.pid, (counting) => counting(wait));
  const { file } = await recordDuring(engine, program.pid, wait);
  return { perfData, file, ticks };
}

async function measureCell(title: string, program: Program, engine: string): Promise<void> {
  const { perfData, file, ticks } = await recordBoth(program, engine);
  const samples = await referenceStacks(program.pid, perfData);
  // The runtime's sampler does not claim to see native threads.
  const isCompared = ({ methods, isBroken }: Stack): boolean => isExact(engine) || isBroken || methods.length > 0;
  const reference = sharesOf(samples.filter(isCompared));
  const measured = sharesOf((await recordedStacks(file)).filter(isCompared));
  const own = largest(`${title}, own`, differences(measured.own, reference.own));
  const total = largest(`${title}, total`, differences(measured.total, reference.total));
  const target = (holds: boolean) => (isExact(engine) ? holds : undefined);
  report(
    title,
    `own: ${describe(own)}; total: ${describe(total)}${isExact(engine) ? `; ${measured.broken.toFixed(2)}% broken` : ''}`,
    `perf: ${formatCount(samples.length)} samples, ${reference.broken.toFixed(2)}% broken`,
    '',
    target(Math.max(own.points, total.points) <= allowedPoints && measured.broken < allowedBroken),
  );
  if (!ticks.some(Boolean)) return;
  const ours = fromClock(`${title}, against the clock`, measured, ticks);
  const perfs = fromClock(`${title}, perf against the clock`, reference, ticks);
  report(
    `${title}, against its own clock`,
    describe(ours),
    `perf: ${describe(perfs)}`,
    '',
    target(ours.points <= allowedPoints),
  );
}

/** The largest difference from perf in any method's share of running time. */
export async function samplerAccuracy(): Promise<void> {
  if (process.platform !== 'linux' || process.arch !== 'x64')
    return report('Accuracy of the sampler', 'skipped: the reference needs Linux on x64', '', '');
  const engines = chosenEngines();
  for (const name of chosen('DOTFLAME_BENCH_PROGRAMS', programs)) {
    for (const runtime of chosen('DOTFLAME_BENCH_RUNTIMES', ['10', '8'])) {
      await withProgram({ name, runtime }, async (program) => {
        for (const engine of engines)
          await measureCell(`${name} on .NET ${runtime}, ${describeEngine(engine)}`, program, engine);
      });
    }
  }
}

// `npm run bench -- [--runs N] [PART...]`. DOTFLAME_BENCH_DIR keeps the inputs, _VERBOSE prints every run, and _SCALE
// shrinks the parts on requests. The sampler's parts need Linux, perf, readelf and wrk. There _PROGRAMS, _RUNTIMES,
// _ENGINES and _WAYS choose cells, and _SECONDS sets the window.
import { cpus, totalmem } from 'node:os';
import { parseArgs } from 'node:util';
import { formatBytes } from '../../server/contract/format.ts';
import { accuracy } from './accuracy/accuracy.ts';
import { besideDotnetTrace, tenTimesOtherProfilers, tenTimesTheInput } from './commands.ts';
import { tenTimesTheFolder } from './folders.ts';
import { gateRates } from './gate/rates.ts';
import { dumpBesideDotnetDump, heapBesideDotnetGcdump } from './heap.ts';
import { actionsOnLargeDtp, rescopeAndCompare } from './interaction.ts';
import { besideSpeedscope, everyViewOfHugeFile } from './opening.ts';
import { clicksBesideRelease, comparisonLinkBesideRelease, smallFilesBesideRelease } from './release.ts';
import { requestBenchmarks } from './requests.ts';
import { samplerAccuracy } from './sampler/accuracy.ts';
import { armedCost } from './sampler/armed.ts';
import { budgetCost, samplerCost } from './sampler/cost.ts';
import { stallBesideDotnetTrace } from './stall.ts';
import { viewersBesideHeavyWork } from './viewers.ts';
import { costOfWatching, pauseOfStacks } from './watch.ts';

const benchmarks: Record<string, (runs: number) => Promise<void>> = {
  nettrace: besideDotnetTrace,
  speedscope: besideSpeedscope,
  huge: everyViewOfHugeFile,
  actions: actionsOnLargeDtp,
  rescope: rescopeAndCompare,
  scaling: tenTimesTheInput,
  'other-scaling': tenTimesOtherProfilers,
  folders: tenTimesTheFolder,
  viewers: viewersBesideHeavyWork,
  clicks: clicksBesideRelease,
  small: smallFilesBesideRelease,
  link: comparisonLinkBesideRelease,
  gate: gateRates,
  'sampler-accuracy': samplerAccuracy,
  'sampler-cost': samplerCost,
  budgets: budgetCost,
  armed: armedCost,
  ...requestBenchmarks,
  heap: heapBesideDotnetGcdump,
  dump: dumpBesideDotnetDump,
  watching: costOfWatching,
  stacks: pauseOfStacks,
  stall: stallBesideDotnetTrace,
  accuracy,
};

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { runs: { type: 'string', default: '3' } },
});
if (positionals.some((name) => !Object.hasOwn(benchmarks, name)) || !(Number(values.runs) >= 1)) {
  console.error(`Usage: npm run bench -- [--runs N] [${Object.keys(benchmarks).join('] [')}]`);
  process.exit(2);
}

console.log(
  `${cpus().length} × ${cpus()[0].model}, ${formatBytes(totalmem())}, ${process.platform}, Node ${process.version}\n`,
);
console.log('| Work | dotflame | Beside | Ratio | Target |\n|---|---|---|---|---|');
for (const name of positionals.length ? positionals : Object.keys(benchmarks))
  await benchmarks[name](Number(values.runs));

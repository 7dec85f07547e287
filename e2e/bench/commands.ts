import { execa } from 'execa';
import { rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { toolDll } from '../../server/testing/dotnet-tools.ts';
import { dotflame, dotflameJson, dotnet, tempFolder } from '../../server/testing/programs.ts';
import {
  convertedTo,
  dtpOf,
  fileOf,
  folderOf,
  gzipped,
  netperfOf,
  nettraceOf,
  recursionOf,
  repeatedTenTimes,
  sizeOf,
  speedscopeOf,
} from './inputs.ts';
import { coldTop, describeCost, measure, medianCosts, report, times, type Cost } from './measure.ts';

export async function besideDotnetTrace(runs: number): Promise<void> {
  const source = await nettraceOf(100);
  const tool = await toolDll('dotnet-trace');
  const folder = folderOf(source);
  const file = join(folder, basename(source));
  const runTool = (...toolArguments: string[]): Promise<Cost> => {
    rmSync(`${file}.etlx`, { force: true });
    return measure(() => execa(dotnet, [tool, ...toolArguments]));
  };
  const [ours, topN] = await medianCosts(
    runs,
    () => coldTop(file),
    () => runTool('report', file, 'topN'),
  );
  const convert = await runTool('convert', file, '--format', 'speedscope');

  const totalOf = async (path: string): Promise<number> =>
    (await dotflameJson('top', path, '--json', '--state', 'all')).total;
  const [total, theirTotal] = [await totalOf(file), await totalOf(file.replace(/nettrace$/, 'speedscope.json'))];
  const difference = Math.abs(total / theirTotal - 1);
  const faster = topN.timeMs < convert.timeMs ? topN : convert;
  const [speed, memory] = [faster.timeMs / ours.timeMs, ours.peakBytes / faster.peakBytes];
  report(
    `Cold \`top\`, ${sizeOf(file)} \`.nettrace\``,
    describeCost(ours),
    `\`report topN\` ${describeCost(topN)}; \`convert\` ${describeCost(convert)}`,
    `${times(speed)} as fast, ${times(memory)} the memory, totals ${difference.toExponential(0)} apart`,
    speed >= 25 && memory <= 0.1 && difference < 1e-4,
  );
  rmSync(folder, { recursive: true });
}

export async function tenTimesTheInput(runs: number): Promise<void> {
  const [small, large] = [await speedscopeOf(100_000), await speedscopeOf(1_000_000)];
  const collapsed = await convertedTo('collapsed', small);
  const pairs: [string, string, string][] = [
    ['`.dtp`', await dtpOf(500_000), await dtpOf(5_000_000)],
    ['`.nettrace`', await nettraceOf(4), await nettraceOf(100)],
    ['`.netperf`', await netperfOf(120_000), await netperfOf(1_200_000)],
    ['speedscope', small, large],
    ['gzipped speedscope', await gzipped(small), await gzipped(large)],
    ['Chromium', await convertedTo('chromium', small), await convertedTo('chromium', large)],
    ['collapsed', collapsed, await convertedTo('collapsed', large)],
    ['collapsed, the same stacks ten times', collapsed, await repeatedTenTimes(collapsed)],
  ];
  await compareSizes(runs, pairs);
  await tenTimesTheDepth(runs);
}

export async function tenTimesOtherProfilers(runs: number): Promise<void> {
  const sizes = { etl: 50_000, pprof: 50_000, perf: 20_000, reporter: 10_000, 'dotnet-stack': 5000 };
  for (const [kind, size] of Object.entries(sizes))
    await compareSizes(runs, [[kind, await fileOf(kind, size), await fileOf(kind, 10 * size)]]);
}

async function compareSizes(runs: number, pairs: [format: string, smaller: string, larger: string][]): Promise<void> {
  for (const [format, smaller, larger] of pairs) {
    const [few, many] = await medianCosts(
      runs,
      () => coldTop(smaller),
      () => coldTop(larger),
    );
    const ratio = many.timeMs / few.timeMs;
    report(
      `Ten times the input: ${format}`,
      `${sizeOf(larger)}: ${describeCost(many)}`,
      `${sizeOf(smaller)}: ${describeCost(few)}`,
      `${times(ratio)} the time`,
      ratio <= 12,
    );
  }
}

/** An export visits every stack, so it would show a cost that grows with the square of the depth. */
async function tenTimesTheDepth(runs: number): Promise<void> {
  const exportOf = (file: string) => (): Promise<Cost> =>
    measure(() =>
      dotflame(['export', file, '--format', 'speedscope'], { reject: true, env: { DOTFLAME_CACHE_DIR: tempFolder() } }),
    );
  const [few, many] = await medianCosts(runs, exportOf(await recursionOf(2970)), exportOf(await recursionOf(29_700)));
  const ratio = many.timeMs / few.timeMs;
  report(
    'Ten times the stack depth: cold `export` to speedscope',
    `29,700 frames: ${describeCost(many)}`,
    `2,970 frames: ${describeCost(few)}`,
    `${times(ratio)} the time`,
    ratio <= 12,
  );
}

import { execa } from 'execa';
import { cpSync, existsSync, mkdirSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { formatMs } from '../../server/contract/format.ts';
import { installed, packageRoot } from '../../server/platform/installation.ts';
import { dotnet, examples, fixturesDll, tempFolder, type Server } from '../../server/testing/programs.ts';
import {
  clickToPaint,
  drillDowns,
  heldDrillDowns,
  medianClickToPaint,
  painted,
  withPage,
  withServer,
} from './browser.ts';
import { dtpOf, folderOf, inputFolder, requestsOf, sizeOf, speedscopeOf } from './inputs.ts';
import { open, searches } from './interaction.ts';
import { coldTop, describeCost, measure, median, medianCosts, report, times } from './measure.ts';
import { openInDotflame } from './opening.ts';

const release = '68bd44e';
/** What was quick enough in the release may get a quarter slower. */
const leastGain = 0.8;

/** The commands of this build and of the release, which is built from git once. */
async function bothBuilds(): Promise<string[]> {
  const folder = join(inputFolder, release);
  if (!existsSync(join(folder, 'dist', 'helper'))) {
    console.error(`Building ${release}...`);
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder, { recursive: true });
    await execa('git', ['archive', release], { cwd: packageRoot, encoding: 'buffer' }).pipe('tar', ['-x'], {
      cwd: folder,
    });
    await execa('npm', ['ci'], { cwd: folder });
  }
  return [installed.command, join(folder, 'dist', 'server', 'dotflame.js')];
}

function reportGain(work: string, [oursMs, releaseMs]: number[]): void {
  const gain = releaseMs / oursMs;
  report(work, formatMs(oursMs), `the release ${formatMs(releaseMs)}`, `${times(gain)} as fast`, gain >= leastGain);
}

/** The builds take turns. Each run gives several times, and the result has each one's medians by build. */
async function inTurns(runs: number, run: (build: string, cache: string) => Promise<number[]>): Promise<number[][]> {
  const builds = (await bothBuilds()).map((command) => ({ command, cache: tempFolder(), runs: [] as number[][] }));
  for (let turn = 0; turn < runs; turn++)
    for (const each of builds) each.runs.push(await run(each.command, each.cache));
  return builds[0].runs[0].map((_, index) => builds.map((each) => median(each.runs.map((timesMs) => timesMs[index]))));
}

export async function clicksBesideRelease(runs: number): Promise<void> {
  for (const [nodes, size] of [
    [10_000, '10k'],
    [5_000_000, '5M'],
  ] as const) {
    const file = await dtpOf(nodes);
    const [folder, start] = [folderOf(file), `?snapshot=${basename(file)}`];
    const [drillDown, search, heldDrillDown] = await inTurns(runs, (build, cache) =>
      withServer(
        folder,
        cache,
        ({ url }) =>
          withPage(async (page) => {
            await open(page, url + start);
            const timesMs: number[] = [];
            for (const actions of [drillDowns, searches, heldDrillDowns])
              timesMs.push(await medianClickToPaint(page, start, actions));
            return timesMs;
          }),
        build,
      ),
    );
    reportGain(`Drill down, ${size} nodes`, drillDown);
    reportGain(`Drill down after the button was held for 80 ms, ${size} nodes`, heldDrillDown);
    reportGain(`Search, ${size} nodes`, search);
  }
}

export async function smallFilesBesideRelease(runs: number): Promise<void> {
  const builds = await bothBuilds();
  for (const file of [await dtpOf(120_000), join(examples, 'shop-allocations.nettrace')]) {
    const [folder, name] = [tempFolder(), basename(file)];
    cpSync(file, join(folder, name));
    const tops = await medianCosts(3 * runs, ...builds.map((build) => () => coldTop(file, 'top', build)));
    reportGain(
      `Cold \`top\`, \`${name}\``,
      tops.map(({ timeMs }) => timeMs),
    );
    const opens = await medianCosts(
      runs + 2,
      ...builds.map((build) => () => openInDotflame(folder, name, tempFolder(), build)),
    );
    reportGain(
      `Cold open to first graph, \`${name}\``,
      opens.map(({ timeMs }) => timeMs),
    );
  }
}

export async function comparisonLinkBesideRelease(runs: number): Promise<void> {
  const files = [await speedscopeOf(1_000_000), await speedscopeOf(1_000_000, 2)];
  const [folder, [snapshot, base]] = [folderOf(...files), files.map((file) => basename(file))];
  const start = `?snapshot=${snapshot}`;
  const [first, drillDown, again] = await inTurns(runs, async (build, cache) => {
    rmSync(cache, { recursive: true, force: true });
    const openBoth = ({ url }: Server): Promise<void> =>
      withPage(async (page) => {
        for (const each of [snapshot, base]) {
          await open(page, `${url}?snapshot=${each}`);
          await page.waitForTimeout(3000);
        }
      });
    await withServer(folder, cache, openBoth, build);
    const followLink = (): Promise<number[]> =>
      withServer(
        folder,
        cache,
        ({ url }) =>
          withPage(async (page) => {
            await page.goto(url);
            await painted(page, 'tbody tr');
            return [
              await clickToPaint(page, { address: `${start}&base=${base}` }),
              await medianClickToPaint(page, start, drillDowns),
            ];
          }),
        build,
      );
    return [...(await followLink()), ...(await followLink())];
  });
  for (const [when, link] of Object.entries({ 'never compared before': first, 'compared before a restart': again })) {
    const ratio = link[0] / drillDown[1];
    report(
      `A link to a comparison, 1M nodes, neither in memory, ${when}`,
      formatMs(link[0]),
      `the release ${formatMs(link[1])}, and its drill-down ${formatMs(drillDown[1])}`,
      `${times(ratio)} that drill-down`,
      ratio <= 3,
    );
  }
}

export async function requestsBesideRelease(runs: number, spans: number): Promise<void> {
  const [file, builds] = [await requestsOf(spans), await bothBuilds()];
  const [ours, released, theirs] = await medianCosts(
    runs,
    ...builds.map((build) => () => coldTop(file, 'requests', build)),
    () => measure(() => execa(dotnet, [fixturesDll, 'count', file])),
  );
  const [speed, memory] = [released.timeMs / ours.timeMs, ours.peakBytes / released.peakBytes];
  report(
    `Cold \`requests\`, ${sizeOf(file)}`,
    describeCost(ours),
    `the release ${describeCost(released)}; TraceEvent only counting its events ${describeCost(theirs)}`,
    `${times(speed)} as fast, ${times(memory)} the memory`,
    speed >= 4 && memory <= 0.25,
  );
}

import { rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename } from 'node:path';
import { pathToFileURL } from 'node:url';
import { formatMs } from '../../server/contract/format.ts';
import { tempFolder } from '../../server/testing/programs.ts';
import { clickToPaint, drawnFrame, painted, settled, withPage, withServer } from './browser.ts';
import { folderOf, sizeOf, speedscopeOf } from './inputs.ts';
import { describeCost, measure, medianCosts, report, times, type Cost } from './measure.ts';

/** From the address to the first drawn graph, with a server and a browser that have just started. */
export const openInDotflame = (folder: string, name: string, cache: string, build?: string): Promise<Cost> =>
  withServer(
    folder,
    cache,
    ({ url }) =>
      withPage((page) =>
        measure(async () => {
          await page.goto(`${url}?snapshot=${name}`, { waitUntil: 'commit' });
          await painted(page, drawnFrame);
        }),
      ),
    build,
  );

const openInSpeedscope = (file: string): Promise<Cost> =>
  withPage(async (page) => {
    await page.goto(pathToFileURL(createRequire(import.meta.url).resolve('speedscope/dist/release/index.html')).href);
    return measure(async () => {
      await page.locator('input[type=file]').setInputFiles(file);
      await page.waitForFunction(
        () => document.title !== 'speedscope' && document.querySelectorAll('canvas').length > 1,
      );
      await painted(page, 'canvas');
    });
  });

export async function besideSpeedscope(runs: number): Promise<void> {
  const file = await speedscopeOf(1_000_000);
  const [folder, cache] = [folderOf(file), tempFolder()];
  const openAgain = (): Promise<Cost> => openInDotflame(folder, basename(file), cache);
  const openCold = (): Promise<Cost> => {
    rmSync(cache, { recursive: true, force: true });
    return openAgain();
  };
  const [cold, again, peer] = await medianCosts(runs, openCold, openAgain, () => openInSpeedscope(file));

  const [speed, memory, speedAgain] = [
    peer.timeMs / cold.timeMs,
    cold.peakBytes / peer.peakBytes,
    peer.timeMs / again.timeMs,
  ];
  const beside = `speedscope ${describeCost(peer)}`;
  report(
    `Cold open to first graph, 1M nodes (${sizeOf(file)})`,
    describeCost(cold),
    beside,
    `${times(speed)} as fast, ${times(memory)} the memory`,
    speed >= 8 && memory <= 0.25,
  );
  report(
    'The same after a server restart',
    describeCost(again),
    beside,
    `${times(speedAgain)} as fast`,
    speedAgain >= 50,
  );
}

export async function everyViewOfHugeFile(): Promise<void> {
  const [file, other] = [await speedscopeOf(2_500_000), await speedscopeOf(100_000)];
  const start = `?snapshot=${basename(file)}`;
  await withServer(folderOf(file, other), tempFolder(), ({ url, get }) =>
    withPage(async (page) => {
      const opening = await measure(() => page.goto(url + start).then(() => painted(page, drawnFrame)));
      await settled(page);
      const { key } = (await get(`api/hotspots${start}`)).rows[0].method;
      const views = {
        'direction=bottom-up': drawnFrame,
        'view=tree&expand=*top': 'tr.hot',
        [`view=callers&selected=${key}`]: '[aria-label=Callers] tbody tr',
        [`view=history&selected=${key}`]: '[aria-label=History] tbody tr',
        'view=threads': '[aria-label=Threads] tbody tr',
        'group=namespace&search=order': 'g.marked',
        'range=1000-90000&thread=5000': drawnFrame,
        'justMyCode=1&collapseRecursion=1': drawnFrame,
        [`focus=${key}`]: drawnFrame,
        [`base=${basename(other)}`]: drawnFrame,
      };
      let slowestMs = 0;
      let working = 0;
      for (const [view, proof] of Object.entries(views)) {
        slowestMs = Math.max(slowestMs, await clickToPaint(page, { address: `${start}&${view}` }));
        await settled(page);
        working += Math.sign(await page.locator(proof).count());
      }
      const viewCount = Object.keys(views).length;
      report(
        `2.5M nodes (${sizeOf(file)})`,
        `opens in ${describeCost(opening)}`,
        '',
        `${working} of ${viewCount} views work, the slowest in ${formatMs(slowestMs)}`,
        working === viewCount,
      );
    }),
  );
}

import type { Page } from '@playwright/test';
import { rmSync } from 'node:fs';
import { basename } from 'node:path';
import { formatMs } from '../../server/contract/format.ts';
import { tempFolder } from '../../server/testing/programs.ts';
import {
  clickToPaint,
  drawnFrame,
  drillDowns,
  eachOfSeven,
  medianClickToPaint,
  painted,
  settled,
  withPage,
  withServer,
} from './browser.ts';
import { dtpOf, folderOf, speedscopeOf } from './inputs.ts';
import { median, report, times } from './measure.ts';

export async function open(page: Page, url: string): Promise<void> {
  await page.goto(url);
  await painted(page, drawnFrame);
  await settled(page);
}

const words = ['order', 'reader', 'get', 'cache', 'system', 'build', 'parse'];
export const searches = eachOfSeven((index) => ({ type: words[index], into: 'input[name=search]' }));

async function actionTimesOn(file: string): Promise<Record<string, number>> {
  const start = `?snapshot=${basename(file)}`;
  return withServer(folderOf(file), tempFolder(), ({ url }) =>
    withPage(async (page) => {
      await open(page, url + start);
      return {
        'Drill down': await medianClickToPaint(page, start, drillDowns),
        Search: await medianClickToPaint(page, start, searches),
        Sort: await medianClickToPaint(
          page,
          start,
          eachOfSeven((index) => ({ click: '[aria-label$=hotspots] th button', index })),
        ),
        Callers: await medianClickToPaint(
          page,
          `${start}&view=callers`,
          eachOfSeven((index) => ({ click: '[aria-label^=Inclusive] tbody tr', index })),
        ),
      };
    }),
  );
}

export async function actionsOnLargeDtp(): Promise<void> {
  const [small, large] = [await actionTimesOn(await dtpOf(10_000)), await actionTimesOn(await dtpOf(5_000_000))];
  for (const [action, timeMs] of Object.entries(large)) {
    const ratio = timeMs / small[action];
    report(
      `${action}, \`.dtp\` of 5M nodes`,
      formatMs(timeMs),
      `10k nodes: ${formatMs(small[action])}`,
      `${times(ratio)} as long`,
      ratio <= 2,
    );
  }
}

export async function rescopeAndCompare(runs: number): Promise<void> {
  const [file, other] = [await speedscopeOf(1_000_000), await speedscopeOf(1_000_000, 2)];
  const [folder, cache] = [folderOf(file, other), tempFolder()];
  const start = `?snapshot=${basename(file)}`;
  const comparison = `${start}&base=${basename(other)}`;
  const inNewServer = <Result>(use: (page: Page, url: string) => Promise<Result>): Promise<Result> =>
    withServer(folder, cache, ({ url }) => withPage((page) => use(page, url)));

  const { drillDownMs, ...timesMs } = await inNewServer(async (page, url) => {
    await open(page, url + start);
    const drillDownMs = await medianClickToPaint(page, start, drillDowns);
    const threads = await medianClickToPaint(
      page,
      start,
      eachOfSeven((index) => ({ address: `${start}&thread=5000&thread=${5001 + index}` })),
    );
    const range = await medianClickToPaint(
      page,
      start,
      eachOfSeven((index) => ({ address: `${start}&range=${1000 * (index + 1)}-900000` })),
    );
    await open(page, url + comparison);
    const rescoped = await medianClickToPaint(
      page,
      comparison,
      eachOfSeven((index) => ({ address: `${comparison}&range=${1000 * (index + 1)}-900000` })),
    );
    return {
      drillDownMs,
      'Changing threads': threads,
      'Changing the time range': range,
      'Changing the range of a comparison': rescoped,
    };
  });

  // A pair is matched only once and its first screen is kept, so each run needs a server and a cache of its own.
  const ofOpenMs: number[] = [];
  for (let run = 0; run < runs; run++) {
    rmSync(cache, { recursive: true });
    const timeMs = await inNewServer(async (page, url) => {
      for (const snapshot of [other, file]) await open(page, `${url}?snapshot=${basename(snapshot)}`);
      return clickToPaint(page, { address: comparison });
    });
    ofOpenMs.push(timeMs);
  }
  for (const [action, timeMs] of Object.entries({ ...timesMs, 'Comparing two open snapshots': median(ofOpenMs) })) {
    report(
      `${action}, 1M nodes`,
      formatMs(timeMs),
      `a drill-down: ${formatMs(drillDownMs)}`,
      `${times(timeMs / drillDownMs)} as long`,
      timeMs <= 3 * drillDownMs,
    );
  }
}

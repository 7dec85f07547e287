import { cpSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { formatMs } from '../../server/contract/format.ts';
import { examples, tempFolder } from '../../server/testing/programs.ts';
import { withServer } from './browser.ts';
import { folderOf, speedscopeOf } from './inputs.ts';
import { quantile, report, times } from './measure.ts';

const viewerCount = 20;
const clicksOfViewer = 20;
const meanPauseMs = 1000;

/** A click is what the page sends for one: the graph and both tables. True if all were answered. */
async function click(url: string, query: string): Promise<boolean> {
  const routes = [
    `graph?${query}`,
    `hotspots?table=inclusive&limit=50&${query}`,
    `hotspots?table=exclusive&limit=50&${query}`,
  ];
  const answered = routes.map((route) =>
    fetch(`${url}api/${route}`).then(
      async (response) => (await response.arrayBuffer()) && response.ok,
      () => false,
    ),
  );
  return (await Promise.all(answered)).every(Boolean);
}

async function browse(url: string, queries: string[]): Promise<{ p95Ms: number; errors: number }> {
  const timesMs: number[] = [];
  let errors = 0;
  const view = async (viewer: number): Promise<void> => {
    for (let index = 0; index < clicksOfViewer; index++) {
      const turn = viewer * clicksOfViewer + index;
      // Irregular, and the same on every run.
      await setTimeout(2 * meanPauseMs * ((turn * turn * 0.618034) % 1));
      const startMs = performance.now();
      if (!(await click(url, queries[turn % queries.length]))) errors++;
      timesMs.push(performance.now() - startMs);
    }
  };
  await Promise.all(Array.from({ length: viewerCount }, (_, viewer) => view(viewer)));
  return { p95Ms: quantile(timesMs, 0.95), errors };
}

export async function viewersBesideHeavyWork(): Promise<void> {
  const large = [await speedscopeOf(1_000_000), await speedscopeOf(1_000_000, 2)];
  const folder = folderOf(...large);
  cpSync(join(examples, 'shop-service.nettrace'), join(folder, 'small.nettrace'));
  await withServer(folder, tempFolder(), async ({ url, get }) => {
    const { frames, methods } = await get('api/graph?snapshot=small.nettrace');
    const tops = (frames as { parent: number; method: number }[]).filter(
      ({ parent, method }) => parent === 0 && method >= 0,
    );
    const queries = [
      ...tops.map(({ method }) => `path=${methods[method].key}`),
      'search=order',
      'direction=bottom-up',
      'state=all',
    ].map((query) => `snapshot=small.nettrace&${query}`);
    for (let round = 0; round < 10; round++) for (const query of queries) await click(url, query);

    const alone = await browse(url, queries);
    let isBrowsing = true;
    let heavyErrors = 0;
    // One large file is queried without pause from the moment it is decoded, while the next one decodes.
    const heavyWork = large.map(async (file, index) => {
      await setTimeout(index * 9000);
      for (let turn = 1; isBrowsing && turn < 1000; turn++)
        if (!(await click(url, `snapshot=${basename(file)}&range=${turn}-900000`))) heavyErrors++;
    });
    const beside = await browse(url, queries).finally(() => (isBrowsing = false));
    await Promise.all(heavyWork);

    const [errors, ratio] = [alone.errors + beside.errors + heavyErrors, beside.p95Ms / alone.p95Ms];
    report(
      `${viewerCount} viewers beside large decodes and queries, 95th percentile`,
      formatMs(beside.p95Ms),
      `alone: ${formatMs(alone.p95Ms)}`,
      `${times(ratio)} as long, ${errors} errors`,
      ratio <= 3 && !errors,
    );
  });
}

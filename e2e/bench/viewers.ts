import { execaNode } from 'execa';
import { cpSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { formatMs } from '../../server/contract/format.ts';
import { examples, tempFolder } from '../../server/testing/programs.ts';
import { withServer } from './browser.ts';
import { click } from './click.ts';
import { folderOf, speedscopeOf } from './inputs.ts';
import { median, quantile, report, times } from './measure.ts';

const viewerCount = 20;
const clicksOfViewer = 20;
const meanPauseMs = 1000;

interface Browsed {
  p95Ms: number;
  errors: number;
}

async function browse(url: string, queries: string[]): Promise<Browsed> {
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

function browseAloneAndBeside(folder: string, large: string[]): Promise<{ alone: Browsed; beside: Browsed }> {
  return withServer(folder, tempFolder(), async ({ url, get }) => {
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

    const heavyViewer = execaNode(join(import.meta.dirname, 'heavy-viewer.ts'), [url, ...large], { ipc: true });
    await heavyViewer.getOneMessage();
    const alone = await browse(url, queries);
    await heavyViewer.sendMessage('start');
    const beside = await browse(url, queries);
    await heavyViewer.sendMessage('stop');
    beside.errors += Number((await heavyViewer).stdout);
    return { alone, beside };
  });
}

export async function viewersBesideHeavyWork(runs: number): Promise<void> {
  const large = [await speedscopeOf(1_000_000), await speedscopeOf(1_000_000, 2)];
  const folder = folderOf(...large);
  cpSync(join(examples, 'shop-service.nettrace'), join(folder, 'small.nettrace'));
  const [aloneMs, besideMs]: number[][] = [[], []];
  let errors = 0;
  for (let run = 0; run < runs; run++) {
    const { alone, beside } = await browseAloneAndBeside(
      folder,
      large.map((file) => basename(file)),
    );
    if (process.env.DOTFLAME_BENCH_VERBOSE) console.error(`${formatMs(beside.p95Ms)}; alone ${formatMs(alone.p95Ms)}`);
    aloneMs.push(alone.p95Ms);
    besideMs.push(beside.p95Ms);
    errors += alone.errors + beside.errors;
  }
  const ratio = median(besideMs) / median(aloneMs);
  report(
    `${viewerCount} viewers beside large decodes and queries, 95th percentile`,
    formatMs(median(besideMs)),
    `alone: ${formatMs(median(aloneMs))}`,
    `${times(ratio)} as long, ${errors} errors`,
    ratio <= 3 && !errors,
  );
}

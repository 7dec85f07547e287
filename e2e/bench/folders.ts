import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { formatCount, formatMs } from '../../server/contract/format.ts';
import { settle, shopStacks, tempFolder, writeDtp, type Server } from '../../server/testing/programs.ts';
import { painted, withPage, withServer } from './browser.ts';
import { median, report, times } from './measure.ts';

interface Asking {
  timeMs: number;
  /** Of the server. NaN except on Linux. */
  cpuMs: number;
}

async function folderOfFamilies(count: number): Promise<string> {
  const [source, folder] = [tempFolder(), tempFolder()];
  await writeDtp(join(source, 'x.dtp'), shopStacks, '--family');
  for (const name of readdirSync(source)) {
    const bytes = readFileSync(join(source, name));
    for (let index = 0; index < count; index++) writeFileSync(join(folder, `run-${index}-${name}`), bytes);
  }
  return folder;
}

/** Ten files to a folder, and one snapshot. */
function sourceTree(count: number): string {
  const root = tempFolder();
  const code = 'namespace Shop;\n\npublic sealed class Cart\n{\n    public int Total { get; set; }\n}\n'.repeat(20);
  for (let index = 0; index < count; index++) {
    const folder = join(root, `Project${Math.floor(index / 500)}`, `Area${Math.floor(index / 10)}`);
    if (index % 10 === 0) mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `Class${index}.cs`), code);
  }
  writeFileSync(join(root, 'run.folded'), 'Main;Work 1\n');
  return root;
}

/** User and system time, which Linux counts in hundredths of a second. */
function cpuMsOf({ process: { pid } }: Server): number {
  if (process.platform !== 'linux') return NaN;
  const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').slice(11);
  return 10 * (Number(user) + Number(system));
}

/** The mean of `count` requests, a second apart as the page makes them. */
async function ask(server: Server, count: number): Promise<Asking> {
  const cpuBeforeMs = cpuMsOf(server);
  let timeMs = 0;
  for (let asked = 0; asked < count; asked++) {
    const startMs = performance.now();
    await (await fetch(`${server.url}api/snapshots`)).arrayBuffer();
    timeMs += performance.now() - startMs;
    await sleep(1000);
  }
  return { timeMs: timeMs / count, cpuMs: (cpuMsOf(server) - cpuBeforeMs) / count };
}

async function firstAndAgain(folder: string, runs: number): Promise<[first: Asking, again: Asking]> {
  const pairs: Asking[][] = [];
  for (let run = 0; run < runs; run++) {
    await withServer(folder, tempFolder(), async (server) => {
      // The workers are still starting, and their time is not the list's.
      for (let before = -1; before < (before = cpuMsOf(server));) await sleep(1000);
      await server.get('api/session');
      pairs.push([await ask(server, 1), await ask(server, 5)]);
    });
  }
  const medianAt = (at: number): Asking => ({
    timeMs: median(pairs.map((pair) => pair[at].timeMs)),
    cpuMs: median(pairs.map((pair) => pair[at].cpuMs)),
  });
  return [medianAt(0), medianAt(1)];
}

const firstRowMs = (folder: string): Promise<number> =>
  withServer(folder, tempFolder(), ({ url }) =>
    withPage(async (page) => {
      const startMs = performance.now();
      await page.goto(url, { waitUntil: 'commit' });
      await painted(page, 'tbody a');
      return performance.now() - startMs;
    }),
  );

const describe = ({ timeMs, cpuMs }: Asking): string =>
  `${formatMs(timeMs)}${cpuMs >= 0 ? `, ${formatMs(cpuMs)} of processor time` : ''}`;

const ratioOf = (a: Asking, b: Asking): string =>
  `${times(a.timeMs / b.timeMs)} the time${b.cpuMs > 0 ? `, ${times(a.cpuMs / b.cpuMs)} the processor time` : ''}`;

export async function tenTimesTheFolder(runs: number): Promise<void> {
  const kinds = [
    ['families', 2000, folderOfFamilies],
    ['source files', 50_000, sourceTree],
  ] as const;
  for (const [kind, count, make] of kinds) {
    const [small, large] = [await make(count / 10), await make(count)];
    for (const folder of [small, large]) settle(folder);
    const [few] = await firstAndAgain(small, runs);
    const [many, again] = await firstAndAgain(large, runs);
    const what = `${formatCount(count)} ${kind}`;
    report(
      `Ten times the folder: ${kind}`,
      `${formatCount(count)}: ${describe(many)}`,
      `${formatCount(count / 10)}: ${describe(few)}`,
      ratioOf(many, few),
      many.timeMs / few.timeMs <= 12,
    );
    report(
      `Asking again for the list of ${what}`,
      describe(again),
      `the first scan: ${describe(many)}`,
      ratioOf(again, many),
      again.timeMs < many.timeMs / 5,
    );
    report(`Cold start of the page to its first row, ${what}`, formatMs(await firstRowMs(large)), '', '');
    for (const folder of [small, large]) rmSync(folder, { recursive: true });
  }
}

import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { formatMs } from '../../server/contract/format.ts';
import type { StacksFile } from '../../server/contract/schemas/stacks.ts';
import { withService } from '../../server/testing/orders/service.ts';
import { dotflame, dotflameJson, tempFolder, workloadDll } from '../../server/testing/programs.ts';
import { withReadyWorkload, withWorkload } from '../../server/testing/workload.ts';
import { median, report } from './measure.ts';

const measuredMs = 6000;
const requestGapMs = 5;
const longestPauseMs = 300;

/** Linux only. */
const processorMs = (pid: number): number =>
  readdirSync(`/proc/${pid}/task`).reduce(
    (sum, id) => sum + parseInt(readFileSync(`/proc/${pid}/task/${id}/schedstat`, 'utf8')) / 1e6,
    0,
  );

async function load(url: string, durationMs: number): Promise<void> {
  const answers: Promise<unknown>[] = [];
  for (
    const startMs = performance.now();
    answers.length < durationMs / requestGapMs;
    await sleep(startMs + answers.length * requestGapMs - performance.now())
  )
    answers.push(fetch(url).then((answer) => answer.text()));
  await Promise.all(answers);
}

/** What watching adds to a service's processor time, at 200 requests a second. */
export const costOfWatching = (runs: number): Promise<void> =>
  withService({ scenario: 'orders' }, async ({ pid, origin }) => {
    const url = `${origin}/quote`;
    const ways: Record<string, string[]> = {
      'Not watched': [],
      monitor: ['monitor', '--json'],
      'record --when cpu>99 --before 0': ['record', '--when', 'cpu>99', '--before', '0', '-o', tempFolder()],
    };
    const costs = Object.keys(ways).map((): number[] => []);
    await load(url, 2 * measuredMs);
    for (let run = 0; run < runs; run++) {
      for (const [way, command] of Object.values(ways).entries()) {
        const watcher = command.length ? dotflame([...command, '-p', String(pid)]) : undefined;
        await load(url, 3000);
        const beforeMs = processorMs(pid);
        await load(url, measuredMs);
        costs[way].push(((processorMs(pid) - beforeMs) * 1000) / measuredMs);
        watcher?.kill();
        await watcher;
      }
    }
    Object.keys(ways).forEach((name, way) =>
      report(`${name}: the service's processor time`, `${formatMs(median(costs[way]))} a second`, '', ''),
    );
  });

export async function pauseOfStacks(runs: number): Promise<void> {
  async function measure(name: string, pid: number, mustBeWhole = true): Promise<void> {
    for (const source of ['attach', 'dump']) {
      const taken: StacksFile[] = [];
      for (let run = 0; run < runs; run++)
        taken.push(await dotflameJson('stacks', '-p', String(pid), '--json', '--source', source));
      const pauses = taken.map(({ pauseMs = 0 }) => pauseMs);
      const whole = taken.filter(({ warnings }) => !warnings.length).length;
      report(
        `The pause of stacks --source ${source}: ${name}`,
        `${formatMs(median(pauses))}, at most ${formatMs(Math.max(...pauses))}; ${whole} of ${runs} complete`,
        '',
        '',
        source === 'attach' ? Math.max(...pauses) < longestPauseMs && (whole === runs || !mustBeWhole) : undefined,
      );
    }
  }
  await withReadyWorkload('deadlock', ({ pid }) => measure('a small program', pid));
  await withService({ scenario: 'orders', env: { DOTNET_STARTUP_HOOKS: workloadDll } }, ({ pid, origin }) =>
    load(`${origin}/quote`, 1000).then(() => measure('the example service with 1M more objects', pid)),
  );
  await withWorkload(['large-heap', '--objects', '10000000'], ({ pid, untilLine }) =>
    untilLine(() => true).then(() => measure('10M objects', pid, false)),
  );
}

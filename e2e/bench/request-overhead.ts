import { readFileSync, rmSync } from 'node:fs';
import { Agent } from 'node:http';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { formatCount, formatMs } from '../../server/contract/format.ts';
import type { Requests } from '../../server/contract/schemas/requests.ts';
import { send } from '../../server/testing/orders/client.ts';
import { withService, type Service } from '../../server/testing/orders/service.ts';
import { whileRecording } from '../../server/testing/orders/while-recording.ts';
import { dotflameJson, tempFolder } from '../../server/testing/programs.ts';
import { median, quantile, report, times } from './measure.ts';

interface Figures {
  cpuMsPerRequest: number;
  p50: number;
  p99: number;
}

const route = 'GET /stock/{id}';

/** NaN except on Linux, where the user and system times are in hundredths of a second. */
function processorMs(pid: number): number {
  if (process.platform !== 'linux') return NaN;
  const afterName = readFileSync(`/proc/${pid}/stat`, 'utf8')
    .replace(/^.*\) /s, '')
    .split(' ');
  return 10 * (Number(afterName[11]) + Number(afterName[12]));
}

/** An open loop: requests leave on time whether or not the earlier ones were answered, so a slowdown shows in full. */
async function atRate({ origin, pid }: Service, perSecond: number, seconds: number): Promise<Figures> {
  const agent = new Agent({ keepAlive: true });
  const count = Math.ceil(perSecond * seconds);
  const [startMs, startCpuMs] = [performance.now(), processorMs(pid)];
  const pending: Promise<number>[] = [];
  while (pending.length < count) {
    const due = Math.min(count, ((performance.now() - startMs) * perSecond) / 1000);
    while (pending.length < due) {
      const answer = send(agent, 'GET', `${origin}/stock/${(pending.length % 40) + 1}`);
      pending.push(answer.then(({ status, latencyMs }) => (status === 200 ? latencyMs : NaN)).catch(() => NaN));
    }
    await sleep(1);
  }
  const latencies = await Promise.all(pending);
  const cpuMsPerRequest = (processorMs(pid) - startCpuMs) / count;
  agent.destroy();
  if (latencies.some(Number.isNaN)) throw new Error(`Some requests failed at ${perSecond} a second.`);
  return { cpuMsPerRequest, p50: median(latencies), p99: quantile(latencies, 0.99) };
}

const medians = (runs: Figures[]): Figures => ({
  cpuMsPerRequest: median(runs.map(({ cpuMsPerRequest }) => cpuMsPerRequest)),
  p50: median(runs.map(({ p50 }) => p50)),
  p99: median(runs.map(({ p99 }) => p99)),
});

const describe = ({ cpuMsPerRequest, p50, p99 }: Figures): string =>
  `${cpuMsPerRequest.toFixed(2)} ms of processor time each, p50 ${p50.toFixed(1)} ms, p99 ${formatMs(p99)}`;

/** The three ways take turns on one warm service, whose route awaits one HTTP call of 5 ms. */
async function overheadAt(service: Service, perSecond: number, seconds: number, runs: number): Promise<void> {
  const [bare, byDefault, withRequests]: Figures[][] = [[], [], []];
  const file = join(tempFolder(), 'x.nettrace');
  const load = (): Promise<Figures> => atRate(service, perSecond, seconds);
  const recorded = (...flags: string[]): Promise<Figures> => {
    rmSync(file, { force: true });
    return whileRecording({ recorder: 'dotflame', flags }, service.pid, file, load);
  };
  // The first round also warms up the code that writes events.
  await recorded('--requests');
  await load();
  for (let run = 0; run < runs; run++) {
    bare.push(await load());
    byDefault.push(await recorded());
    withRequests.push(await recorded('--requests'));
  }

  const rate = `${formatCount(perSecond)} requests a second`;
  const base = medians(bare);
  for (const [way, figures] of [
    ['the default recording', medians(byDefault)],
    ['`--requests`', medians(withRequests)],
  ] as const) {
    report(
      `${rate} under ${way}`,
      describe(figures),
      `unrecorded: ${describe(base)}`,
      `${times(figures.cpuMsPerRequest / base.cpuMsPerRequest)} the processor time, ${times(figures.p50 / base.p50)} the p50`,
    );
  }
  const { routes }: Requests = await dotflameJson('requests', file, '--json');
  const { count = 0, untimed = 0 } = routes.find(({ name }) => name === route) ?? {};
  const sent = Math.ceil(perSecond * seconds);
  report(`${rate}, timed by the last recording`, formatCount(count - untimed), `sent: ${formatCount(sent)}`, '');
}

export async function requestOverhead(runs: number, seconds: number): Promise<void> {
  for (const perSecond of [100, 2000]) {
    // Each round has three loads, and time to start and stop two recordings.
    const limitSeconds = (runs + 2) * (3 * seconds + 120);
    await withService({ scenario: 'healthy', limitSeconds }, async (service) => {
      await atRate(service, 500, seconds);
      await overheadAt(service, perSecond, seconds, runs);
    });
  }
}

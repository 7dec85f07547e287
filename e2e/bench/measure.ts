import { execa } from 'execa';
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { formatBytes, formatMs } from '../../server/contract/format.ts';
import { installed } from '../../server/platform/installation.ts';
import { tempFolder } from '../../server/testing/programs.ts';

export interface Cost {
  timeMs: number;
  /** NaN except on Linux. */
  peakBytes: number;
}

export const quantile = (values: number[], share: number): number =>
  values.toSorted((a, b) => a - b)[Math.floor(share * values.length)];

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[Math.floor((sorted.length - 1) / 2)] + sorted[Math.floor(sorted.length / 2)]) / 2;
}

/** Of this process's descendants. A page that several of them share counts once (PSS). */
function memoryOfDescendants(): number {
  let bytes = 0;
  for (let pending = [String(process.pid)], pid; (pid = pending.pop());) {
    try {
      for (const task of readdirSync(`/proc/${pid}/task`))
        pending.push(...readFileSync(`/proc/${pid}/task/${task}/children`, 'utf8').split(' ').filter(Boolean));
      const isMeasured =
        pid !== String(process.pid) && !readFileSync(`/proc/${pid}/comm`, 'utf8').startsWith('esbuild');
      if (isMeasured)
        bytes += 1024 * Number(/^Pss:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8'))?.[1] ?? 0);
    } catch {
      // It ended meanwhile.
    }
  }
  return bytes;
}

/** Reading memory costs time too, so the pause between readings is twenty times their length. */
export async function measure(work: () => Promise<unknown>): Promise<Cost> {
  let peakBytes = process.platform === 'linux' ? 0 : NaN;
  let timer: NodeJS.Timeout;
  const read = (): void => {
    const beforeMs = performance.now();
    peakBytes = Math.max(peakBytes, memoryOfDescendants());
    timer = setTimeout(read, Math.max(20, 20 * (performance.now() - beforeMs)));
  };
  timer = setTimeout(read, 20);
  const startMs = performance.now();
  try {
    await work();
    const timeMs = performance.now() - startMs;
    return { timeMs, peakBytes: Math.max(peakBytes, memoryOfDescendants()) };
  } finally {
    clearTimeout(timer);
  }
}

/** The contestants take turns, so that a slow spell of the machine falls on all of them. */
export async function medianCosts(runs: number, ...contestants: (() => Promise<Cost>)[]): Promise<Cost[]> {
  const costs = contestants.map((): Cost[] => []);
  for (let run = 0; run < runs; run++) {
    for (const [index, once] of contestants.entries()) costs[index].push(await once());
  }
  if (process.env.DOTFLAME_BENCH_VERBOSE)
    console.error(costs.map((each) => each.map(describeCost).join('; ')).join('\n'));
  return costs.map((each) => ({
    timeMs: median(each.map(({ timeMs }) => timeMs)),
    peakBytes: median(each.map(({ peakBytes }) => peakBytes)),
  }));
}

export const medianCost = async (runs: number, once: () => Promise<Cost>): Promise<Cost> =>
  (await medianCosts(runs, once))[0];

/** `dotflame top`, or another command, with an empty cache. */
export async function coldTop(file: string, command = 'top', build = installed.command): Promise<Cost> {
  const cache = tempFolder();
  const cost = await measure(() =>
    execa(process.execPath, [build, command, file], { env: { DOTFLAME_CACHE_DIR: cache } }),
  );
  rmSync(cache, { recursive: true });
  return cost;
}

export const describeCost = ({ timeMs, peakBytes }: Cost): string =>
  `${formatMs(timeMs)}${peakBytes > 0 ? `, ${formatBytes(peakBytes)}` : ''}`;

export const times = (ratio: number): string => `${ratio.toFixed(ratio < 10 ? 2 : 1)}×`;

/** A row of the Markdown table. `holds` is left out where there is no target. */
export function report(work: string, ours: string, beside: string, ratio: string, holds?: boolean): void {
  console.log(`| ${[work, ours, beside, ratio, holds === undefined ? '' : holds ? 'met' : 'MISSED'].join(' | ')} |`);
}

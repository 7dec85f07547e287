import { requestsBesideRelease } from './release.ts';
import { requestOverhead } from './request-overhead.ts';
import { requestViews, tenTimesTheRequests } from './request-views.ts';

/** DOTFLAME_BENCH_SCALE, such as 0.01, shortens the loads and shrinks the traces, to try the benchmark itself. */
function scale(): number {
  const given = Number(process.env.DOTFLAME_BENCH_SCALE ?? 1);
  if (!(given >= 0.001 && given <= 1)) throw new Error('DOTFLAME_BENCH_SCALE must be from 0.001 to 1.');
  return given;
}

const spans = (): number => Math.round(1_000_000 * scale());

export const requestBenchmarks: Record<string, (runs: number) => Promise<void>> = {
  'request-overhead': (runs) => requestOverhead(runs, Math.max(1, 5 * scale())),
  'request-scaling': (runs) => tenTimesTheRequests(runs, spans()),
  'request-release': (runs) => requestsBesideRelease(runs, spans()),
  'request-views': () => requestViews(spans()),
};

import { requestOverhead } from './request-overhead.ts';
import { requestViews } from './request-views.ts';

/** DOTFLAME_BENCH_SCALE, such as 0.01, shortens the loads and shrinks the traces, to try the benchmark itself. */
export async function requests(runs: number): Promise<void> {
  const scale = Number(process.env.DOTFLAME_BENCH_SCALE ?? 1);
  if (!(scale >= 0.001 && scale <= 1)) throw new Error('DOTFLAME_BENCH_SCALE must be from 0.001 to 1.');
  await requestOverhead(runs, Math.max(1, 10 * scale));
  await requestViews(runs, Math.round(1_000_000 * scale));
}

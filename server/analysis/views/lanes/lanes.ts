import { threadStates } from '../../../contract/filters.ts';
import { noticeFields } from '../../../contract/notices.ts';
import type { Query } from '../../../contract/query.ts';
import type { Lane, Lanes } from '../../../contract/schemas/lanes.ts';
import type { Page } from '../../../contract/schemas/views.ts';
import type { Dataset } from '../../../model/dataset.ts';
import { describeMetric } from '../../select/filters/metric.ts';
import { reshapeStacks } from '../../select/filters/reshape.ts';
import type { Selection } from '../../select/filters/selection.ts';
import { selectShownSamples } from '../../select/filters/shown-samples.ts';
import { classifyThreads, State } from '../../derive/states/states.ts';
import { sumColumn, sumOf } from '../../support/sums.ts';
import { durationOf } from '../threads/duration.ts';
import { nameThreads } from '../threads/names.ts';
import { Columns } from './columns.ts';
import { orderLanes } from './order.ts';

/** No more shows in a lane or its tooltip, and all digits would make the answer four times as long. */
function toThreeDigits(amounts: Float64Array): number[] {
  const rounded: number[] = [];
  for (let column = 0; column < amounts.length; column++) {
    const amount = amounts[column];
    const scale = amount > 0 ? 10 ** Math.max(0, 2 - Math.floor(Math.log10(amount))) : 1;
    rounded.push(Math.round(amount * scale) / scale);
  }
  return rounded;
}

/** By lane, then state, then column. */
function sumLayers(
  selection: Selection,
  laneOf: Int32Array,
  columns: Columns,
  sums: Float64Array,
  states?: Uint8Array,
): void {
  const { thread, weight, startMs } = selection.samples;
  const { hasDurations } = selection;
  const add = (layer: number, column: number, part: number): void =>
    void (sums[layer * columns.count + column] += part);
  for (let row = 0; startMs && row < weight.length; row++) {
    const lane = laneOf[thread[row]];
    const lengthMs = hasDurations ? weight[row] : 0;
    if (lane < 0 || columns.misses(startMs[row], lengthMs)) continue;
    const amount = weight[row] * selection.shareOf(row);
    if (amount === 0) continue;
    const layer = lane * threadStates.length + (states ? states[row] : State.running);
    columns.spread(startMs[row], lengthMs, amount, layer, add);
  }
}

function sumPauses({ runtime }: Dataset, columns: Columns): Float64Array {
  const paused = new Float64Array(columns.count);
  const add = (_: number, column: number, part: number): void => void (paused[column] += part);
  for (const { startMs, durationMs } of runtime?.pauses ?? []) {
    const insideMs = Math.min(columns.endMs, startMs + durationMs) - Math.max(columns.startMs, startMs);
    if (insideMs > 0) columns.spread(startMs, durationMs, insideMs, 0, add);
  }
  return paused;
}

/** A page of threads, each with its states over time. Every filter applies but the state. */
export function buildLanes(dataset: Dataset, query: Query, parameters: Page & { columns: number }): Lanes {
  const { offset, limit } = parameters;
  const columns = new Columns(dataset, query, parameters.columns);
  const selection = selectShownSamples(dataset, { ...query, state: 'all' });
  const { metric } = selection;
  const threads = selection.samples.startMs ? orderLanes(dataset, query) : [];
  const page = threads.slice(offset, offset + limit);

  const laneOf = new Int32Array(dataset.threads.length).fill(-1);
  page.forEach((thread, lane) => (laneOf[thread] = lane));
  const sums = new Float64Array(page.length * threadStates.length * columns.count);
  sumLayers(selection, laneOf, columns, sums, metric.hasStates ? classifyThreads(dataset, query) : undefined);

  const names = nameThreads(dataset);
  const rows = page.map((thread, lane): Lane => {
    const layers = threadStates.flatMap((state, index) => {
      const first = (lane * threadStates.length + index) * columns.count;
      const amounts = sums.subarray(first, first + columns.count);
      const total = sumColumn(amounts);
      return total > 0 ? [{ state, total, amounts: toThreeDigits(amounts) }] : [];
    });
    return { id: dataset.threads[thread].id, name: names[thread], total: sumOf(layers, ({ total }) => total), layers };
  });
  return {
    ...describeMetric(metric),
    ...noticeFields([...selection.notices, ...reshapeStacks(dataset, query, metric).notices]),
    ...columns.extent,
    durationMs: durationOf(dataset),
    paused: toThreeDigits(sumPauses(dataset, columns)),
    rowCount: threads.length,
    rows,
  };
}

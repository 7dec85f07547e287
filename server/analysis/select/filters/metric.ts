import { DotflameError } from '../../../contract/errors.ts';
import { notice, type Notice } from '../../../contract/notices.ts';
import { defaultMetric, usualMetrics, type Query } from '../../../contract/query.ts';
import type { MetricInfo } from '../../../contract/schemas/basics.ts';
import { findMetric, type Dataset, type Metric, type Samples } from '../../../model/dataset.ts';

const noRows: Samples = { node: new Int32Array(), thread: new Int32Array(), weight: new Float64Array() };

/** The metrics that have any weight, in order of preference. */
export const usableMetrics = ({ metrics }: Dataset): Metric[] =>
  metrics.filter(({ rows }) => rows.weight.some((weight) => weight > 0));

const listMetrics = ({ metrics }: Dataset): string => metrics.map(({ info }) => info.id).join(', ');

/** The query's metric. A usual one that the dataset lacks has no rows, so that an old link still opens. */
export function chooseMetric(dataset: Dataset, { metric: id }: Pick<Query, 'metric'>): Metric {
  const found = id === defaultMetric ? (usableMetrics(dataset)[0] ?? dataset.metrics[0]) : findMetric(dataset, id);
  if (found) return found;
  if (!usualMetrics.includes(id))
    throw new DotflameError('usage', `"${id}" is not a metric of this snapshot: use one of ${listMetrics(dataset)}.`);
  return { info: { id, label: id, unit: 'count', counts: 'none', pprofType: id }, rows: noRows };
}

export function missingMetricNotices(dataset: Dataset, { info: { id }, rows }: Metric): Notice[] {
  if (rows !== noRows) return [];
  const message = `This snapshot has no data for the metric "${id}", only for ${listMetrics(dataset)}.`;
  return [notice('no-metric', message, { metric: id })];
}

/** What a response says of its metric. */
export const describeMetric = (
  metricInfo: MetricInfo,
): { metric: string; unit: MetricInfo['unit']; metricInfo: MetricInfo } => ({
  metric: metricInfo.id,
  unit: metricInfo.unit,
  metricInfo,
});

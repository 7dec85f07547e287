import { frameNoun, isOfHeap, totalLabel } from '../../server/contract/metric-labels.ts';
import type { Query } from '../../server/contract/query.ts';
import type { MetricInfo } from '../../server/contract/schemas/basics.ts';

type Wording = Record<'exclusive' | 'inclusive', { title: string; hint: string; column: string }>;

export function tableWording(metric: MetricInfo | undefined): Wording {
  if (!metric || !isOfHeap(metric))
    return {
      exclusive: { title: 'Exclusive', hint: 'in the method itself', column: 'Own' },
      inclusive: { title: 'Inclusive', hint: 'with all that it calls', column: 'Total' },
    };
  const total = totalLabel(metric);
  const hint = total === 'Retained' ? 'with all that only it keeps alive' : 'with all whose path leads through it';
  return {
    exclusive: { title: 'Own', hint: 'in the objects of the type', column: 'Own' },
    inclusive: { title: total, hint, column: total },
  };
}

/** The heading of a table's first column. */
export const rowHeading = (metric: MetricInfo | undefined, { group, types }: Query): string =>
  ({
    method: frameNoun(metric) === 'type' ? 'Type' : types ? 'Type or method' : 'Method',
    type: 'Type',
    namespace: 'Namespace',
    assembly: 'Name',
  })[group];

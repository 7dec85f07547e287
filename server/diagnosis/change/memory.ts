import { sumOf } from '../../analysis/support/sums.ts';
import type { Comparison } from '../../analysis/views/compare/comparison.ts';
import { measureChange } from '../../analysis/views/compare/noise.ts';
import { gapsOf, heapOf } from '../../analysis/views/heap/heap.ts';
import { bytesByStart, describeStart } from '../../analysis/views/heap/starts.ts';
import { areUnlike } from '../../analysis/views/heap/mismatches.ts';
import { isBeyondNoise, type Change } from '../../contract/format-change.ts';
import { mechanisms } from '../../contract/mechanisms.ts';
import type { Dataset } from '../../model/dataset.ts';
import { runningFinalizer } from '../causes/leaks.ts';
import { groupBy } from '../ledgers/entry.ts';
import { summarizeHeap } from '../ledgers/heap.ts';
import type { Summary } from '../ledgers/parts.ts';
import { changes } from '../thresholds.ts';
import { amountOf } from './cause.ts';
import type { Weighed } from './time.ts';
import { withRest } from './words.ts';

type Part = Pick<Summary['parts'][number], 'mechanism' | 'owner' | 'amount'>;

const mostCauses = 6;

/** By root, and without garbage, which includes the finalizer queue unless a finalizer holds that up. */
export function listLiveParts(dataset: Dataset): Part[] {
  const heap = heapOf(dataset);
  return bytesByStart(heap).flatMap(([root, amount]) => {
    const { kind, text } = describeStart(heap, root);
    return !root || (kind === 'finalizer' && !runningFinalizer(heap))
      ? []
      : { mechanism: 'alive', owner: text, amount };
  });
}

/** The live heap by root. The rest of the process counts where it changed by more than it does by itself. */
export function weighMemory({ runs, notices, matching: { datasets } }: Comparison): Weighed {
  const isKnown = datasets.every(({ memory }) => memory && memory.isEstimate === datasets[0].memory?.isEstimate);
  const partsOf = (dataset: Dataset): Part[] => [
    ...listLiveParts(dataset),
    ...(isKnown
      ? summarizeHeap(dataset).parts.filter(
          ({ mechanism, owner }) => mechanism === 'native' || (mechanism === 'free' && owner),
        )
      : []),
  ];
  const all = datasets.flatMap((dataset, run) => partsOf(dataset).map((part) => ({ ...part, run })));
  function weigh(parts: typeof all, { scatter, bytes }: { scatter: number; bytes: number }): Change {
    const values = runs.map((_, run) => sumOf(parts, (part) => (part.run === run ? part.amount : 0)));
    const change = measureChange(runs, values, { scatter });
    return { ...change, noise: Math.max(change.noise, bytes) };
  }
  const [live, others] = [true, false].map((isLive) =>
    all.filter(({ mechanism }) => (mechanism === 'alive') === isLive),
  );
  const counted = isBeyondNoise(weigh(others, changes.besideHeap)) ? all : live;
  const total = weigh(counted, counted === live ? changes.heap : { ...changes.besideHeap, scatter: 0 });
  const areAlike = datasets.every((dataset) => !areUnlike(dataset, datasets[0]));
  const causes = [...groupBy(counted, ({ mechanism, owner }) => `${mechanism} ${areAlike && owner}`).values()]
    .flatMap((parts) => {
      const [{ mechanism, owner }] = parts;
      const change = weigh(parts, mechanism === 'alive' ? changes.heap : changes.besideHeap);
      const method = areAlike ? owner : undefined;
      const text = !method
        ? mechanisms[mechanism].label
        : mechanism === 'alive'
          ? `objects held by ${method}`
          : `free space ${method}`;
      return isBeyondNoise(change) ? { text, amount: amountOf(change), mechanism, method } : [];
    })
    .sort((a, b) => Math.abs(b.amount) - Math.abs(a.amount))
    .slice(0, mostCauses);
  const doubts = runs.flatMap(({ dataset, name }) => gapsOf(dataset).map(({ message }) => `${name}: ${message}`));
  return {
    outcome: doubts.length ? 'unclear' : !isBeyondNoise(total) ? 'same' : amountOf(total) > 0 ? 'slower' : 'faster',
    change: {
      ...total,
      machine: 0,
      unit: 'bytes',
      scale: 'absolute',
      label: counted === live ? 'the live heap' : 'live, pinned and native memory',
    },
    causes: withRest(causes, total),
    doubts,
    warnings: notices.filter(({ code }) => code === 'base-is-later').map(({ message }) => message),
  };
}

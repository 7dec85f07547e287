import { formatQuery, type Query } from '../../../contract/query.ts';
import type { AllocationSite } from '../../../contract/schemas/heap.ts';
import { isSameType } from '../../../dotnet/heap-names.ts';
import { findMetric, FunctionKind, type Dataset } from '../../../model/dataset.ts';
import { describeMethod, type Naming } from '../../select/filters/filtered-profile.ts';
import { methodsOf } from '../../select/methods/methods.ts';
import { markUserCode } from '../../select/methods/user-code.ts';
import { largestAt, sumColumn } from '../../support/sums.ts';
import { findSelectedTypes } from './why.ts';

/** Where a recording allocates the type that is selected in a heap. Undefined if it does not, or is of another program. */
export function findAllocationSite(recording: Dataset, heap: Dataset, query: Query): AllocationSite | undefined {
  const [one, other] = [recording, heap].map(({ description }) => description.program?.replace(/\.(dll|exe)$/i, ''));
  const metric = findMetric(recording, 'allocations');
  if (!metric || (one && other && one !== other)) return undefined;
  const namingOf = (dataset: Dataset): Naming => ({
    methods: methodsOf(dataset),
    isUser: markUserCode(dataset, query),
  });
  const { types, type } = findSelectedTypes(namingOf(heap), query);
  if (!type || type.isGroup || !types.length) return undefined;
  const { functions, tree } = recording;
  const candidates = [...functions.name.keys()].filter(
    (fn) => functions.kind[fn] === FunctionKind.type && isSameType(functions.name[fn], type.name),
  );
  // Nested types of one name cannot be told apart.
  if (candidates.length !== 1) return undefined;

  const naming = namingOf(recording);
  const byMethod = new Float64Array(functions.name.length);
  metric.rows.node.forEach((node, row) => {
    if (tree.fn[node] !== candidates[0]) return;
    let caller = tree.parent[node];
    while (caller > 0 && !naming.isUser[tree.fn[caller]]) caller = tree.parent[caller];
    byMethod[tree.fn[caller]] += metric.rows.weight[row];
  });
  const method = largestAt(byMethod);
  const key = naming.methods.keyOf(candidates[0]);
  return {
    bytes: sumColumn(byMethod),
    method: method > 0 ? describeMethod(naming, method) : undefined,
    query: formatQuery({ metric: metric.info.id, types: true, direction: 'bottom-up', path: [key], selected: key }),
  };
}

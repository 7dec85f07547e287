import { FunctionKind, makeTree, type Dataset, type Thread } from '../../../model/dataset.ts';

/** The frames that stand for processor time without a managed stack. Links hold their hashes, so they must not change. */
export const stacklessFrames = {
  gc: '[GC threads]',
  jit: '[JIT threads]',
  profiler: '[profiler threads]',
  runtime: '[runtime threads]',
  native: '[native threads]',
  unsampled: '[outside managed code]',
  ended: '[short-lived threads]',
};
export type StacklessKind = keyof typeof stacklessFrames;

export const stacklessKindOf = ({ systemKind }: Thread, hasStacks: boolean): StacklessKind =>
  systemKind ?? (hasStacks ? 'unsampled' : 'native');

/** The dataset with those frames as the root's last children, and the node of each. */
export function withStacklessFrames<Kind extends StacklessKind>(
  dataset: Dataset,
  kinds = Object.keys(stacklessFrames) as Kind[],
): { dataset: Dataset; nodes: Record<Kind, number> } {
  const { functions, tree } = dataset;
  const names = kinds.map((kind) => stacklessFrames[kind]);
  const extend = (column: Int32Array, valueOf: (index: number) => number): Int32Array => {
    const longer = new Int32Array(column.length + names.length);
    longer.set(column);
    names.forEach((_, index) => (longer[column.length + index] = valueOf(index)));
    return longer;
  };
  const nodes = kinds.map((kind, index) => [kind, tree.fn.length + index]);
  return {
    nodes: Object.fromEntries(nodes) as Record<Kind, number>,
    dataset: {
      ...dataset,
      functions: {
        name: functions.name.concat(names),
        module: functions.module.concat(names.map(() => '')),
        signature: functions.signature.concat(names.map(() => '')),
        kind: functions.kind.concat(names.map(() => FunctionKind.special)),
      },
      tree: makeTree(
        extend(tree.parent, () => 0),
        extend(tree.fn, (index) => functions.name.length + index),
      ),
    },
  };
}

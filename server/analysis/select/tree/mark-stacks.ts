import type { Tree } from '../../../model/dataset.ts';
import { memoize } from '../../support/memo.ts';

const marksByTree = memoize(({ parent, fn }: Tree) =>
  memoize((marked: Uint8Array) => {
    const isUnder = new Uint8Array(fn.length);
    for (let node = 1; node < fn.length; node++) isUnder[node] = isUnder[parent[node]] | marked[fn[node]];
    return isUnder;
  }),
);

/** 1 for each node whose stack holds a function that is marked with 1. */
export const markStacks = (tree: Tree, marked: Uint8Array): Uint8Array => marksByTree(tree)(marked);

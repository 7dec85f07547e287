import { FunctionsBuilder } from '../../model/builders.ts';
import { FunctionKind, type Dataset } from '../../model/dataset.ts';
import { checkLimit, limits } from '../../model/limits.ts';
import { TreeBuilder } from '../../model/tree-builder.ts';
import type { FunctionName } from './frame-text.ts';

export const specialFrame = (name: string): FunctionName => ({
  module: '',
  name,
  signature: '',
  kind: FunctionKind.special,
});

/** The functions and the tree of a file whose frames have their meaning as they are read. */
export class StackBuilder {
  private readonly functions = new FunctionsBuilder();
  private readonly tree = new TreeBuilder();

  addFunction({ module, name, signature, kind }: FunctionName): number {
    checkLimit(name.length + signature.length, limits.nameChars);
    return this.functions.add(module, name, signature, kind);
  }

  child(parent: number, fn: number): number {
    const node = this.tree.child(parent, fn);
    checkLimit(node, limits.nodes);
    return node;
  }

  /** A run of frames that are known only by their module becomes one. */
  childOrSame(parent: number, fn: number): number {
    const isRepeated = this.tree.functionOf(parent) === fn && this.functions.functions.kind[fn] !== FunctionKind.method;
    return isRepeated ? parent : this.child(parent, fn);
  }

  /** Rewrites the columns of nodes in place. */
  finish(...nodeColumns: Int32Array[]): Pick<Dataset, 'functions' | 'tree'> {
    const { tree, renumbered } = this.tree.finish();
    for (const nodes of nodeColumns) for (let row = 0; row < nodes.length; row++) nodes[row] = renumbered[nodes[row]];
    return { functions: this.functions.functions, tree };
  }
}

/** A metric's id is part of URLs and of the names of stored columns. */
export function toMetricId(name: string, taken: string[]): string {
  let id = name.replace(/[^\w-]+/g, '_').slice(0, 60) || 'value';
  while (['time', 'nodes', 'auto', ...taken].includes(id)) id += '_';
  return id;
}

import { FunctionKind, type Tree } from '../../../model/dataset.ts';
import type { Naming } from '../filters/filtered-profile.ts';

/**
 * Whether a node stands for a method whose name was lost. An unnamed frame right under a framework method is that
 * method's call into native code, for which no trace holds a name.
 */
export function hasLostName({ parent, fn }: Tree, { methods, isUser }: Naming, node: number): boolean {
  const { kind } = methods.functions;
  if (kind[fn[node]] !== FunctionKind.unnamed) return false;
  const caller = fn[parent[node]];
  return kind[caller] !== FunctionKind.method || isUser[caller] === 1;
}

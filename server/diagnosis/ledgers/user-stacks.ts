import { stacklessFrames } from '../../analysis/derive/clocks/stackless.ts';
import { sumSubtrees } from '../../analysis/select/filters/filtered-profile.ts';
import { methodsOf } from '../../analysis/select/methods/methods.ts';
import { classifyFrames } from '../../analysis/select/methods/roles.ts';
import { findEndpointEntry, markUserCode, type Ownership } from '../../analysis/select/methods/user-code.ts';
import { Role } from '../../dotnet/frame-roles.ts';
import { isFinalizerName } from '../../dotnet/method-names.ts';
import { FunctionKind, isNative, type Dataset, type Tree } from '../../model/dataset.ts';
import { TreeBuilder } from '../../model/tree-builder.ts';
import type { Entry } from './entry.ts';

/** Whose work lies beneath a frame, where that is not simply the program's. */
export const Zone = { program: 0, gc: 1, jit: 2, runtime: 3, recorder: 4, finalizer: 5, unnamed: 6 } as const;

const zonesByName = new Map<string, number>([
  ['[Garbage collection]', Zone.gc],
  [stacklessFrames.gc, Zone.gc],
  ['[JIT compiler]', Zone.jit],
  [stacklessFrames.jit, Zone.runtime],
  [stacklessFrames.profiler, Zone.recorder],
]);

/** ASP.NET Core calls a handler from generated code. That stands in for one which was inlined there or ends in a tail call. */
export const isGeneratedHandler = (name: string): boolean => name.includes('.lambda_method');
const dispatchers = /^Microsoft\.AspNetCore\.(Routing|Mvc|Http\.RequestDelegateFactory)/;

export const labelOfOwner = (dataset: Dataset, fn: number): string =>
  isGeneratedHandler(dataset.functions.name[fn]) ? "A route's handler" : methodsOf(dataset).labelOf(fn);

/** The stacks with only the user's frames. The columns are by recorded node. */
export interface UserStacks {
  tree: Tree;
  nodeOf: Int32Array;
  /** The nearest of the user's methods, and the function that it called. Either may be 0. */
  method: Int32Array;
  call: Int32Array;
  /** Of all frames beneath that method. */
  roles: Uint32Array;
  zone: Uint8Array;
  /** The outermost of the user's methods. */
  outermost: Int32Array;
  /** The node itself, or for a native frame the one above all native frames. */
  leaf: Int32Array;
}

export function readUserStacks(dataset: Dataset, ownership: Ownership): UserStacks {
  const { parent, fn } = dataset.tree;
  const { name, kind } = dataset.functions;
  const [isUser, rolesOf] = [markUserCode(dataset, ownership), classifyFrames(dataset)];
  const endpoint = findEndpointEntry(dataset.functions);
  const zoneOf = Uint8Array.from(name, (text, each) =>
    isUser[each] ? Number(isFinalizerName(text)) * Zone.finalizer : (zonesByName.get(text) ?? 0),
  );
  const [nodeOf, method, call, outermost, leaf] = [0, 1, 2, 3, 4].map(() => new Int32Array(fn.length));
  const [roles, zone] = [new Uint32Array(fn.length), new Uint8Array(fn.length)];
  // A throw begins in the runtime's native code, which only the frames beneath it give away.
  for (let node = fn.length - 1; node > 0; node--)
    if (isNative(kind[fn[parent[node]]])) roles[parent[node]] |= (roles[node] | rolesOf[fn[node]]) & Role.throws;
  const builder = new TreeBuilder();
  for (let node = 1; node < fn.length; node++) {
    const [own, above] = [fn[node], parent[node]];
    // A frame without a name may be any method, unless it is the framework's call into native code.
    const isLost = kind[own] === FunctionKind.unnamed && !call[above];
    const inherited = isUser[own] && zone[above] !== Zone.finalizer ? 0 : zone[above];
    const isRuntimes = inherited === Zone.runtime || inherited === Zone.recorder;
    zone[node] = isRuntimes ? inherited : zoneOf[own] || (isLost ? Zone.unnamed : inherited);
    leaf[node] = isNative(kind[own]) ? leaf[above] : node;
    outermost[node] = outermost[above] || isUser[own] * own;
    const isHandler = !method[above] && isGeneratedHandler(name[own]) && dispatchers.test(name[fn[above]]);
    if (isUser[own] || isHandler) [nodeOf[node], method[node]] = [builder.child(nodeOf[above], own), own];
    // Middleware does not answer for its handler, nor a method that has ended for the one that awaited it.
    else if (own === endpoint || rolesOf[own] & Role.continues) roles[node] = rolesOf[own];
    else {
      [nodeOf[node], method[node], roles[node]] = [
        nodeOf[above],
        method[above],
        roles[node] | roles[above] | rolesOf[own],
      ];
      call[node] = call[above] || (rolesOf[own] & Role.plumbing || kind[own] !== FunctionKind.method ? 0 : own);
    }
  }
  const { tree, renumbered } = builder.finish();
  return { tree, nodeOf: nodeOf.map((node) => renumbered[node]), method, call, roles, zone, outermost, leaf };
}

/** A function with all the amount in the stacks through it, and its mean depth there. */
export interface Frame {
  fn: number;
  amount: number;
  depth: number;
}

/** The frames that hold at least `floor`, outermost first. With `under`, only those beneath that function. */
export function weighFrames(tree: Tree, own: Float64Array, floor: number, under = 0): Frame[] {
  const { parent, fn, end } = tree;
  const inclusive = sumSubtrees(tree, own);
  const depths = new Int32Array(fn.length);
  const frames = new Map<number, Frame & { until: number }>();
  for (let node = 1, until = under ? 0 : fn.length; node < fn.length; node = inclusive[node] ? node + 1 : end[node]) {
    if (!inclusive[node]) continue;
    if (node >= until) until = fn[node] === under ? end[node] : until;
    else {
      depths[node] = depths[parent[node]] + 1;
      const frame = frames.get(fn[node]) ?? { fn: fn[node], amount: 0, depth: 0, until: 0 };
      // Recursion counts once.
      if (node < frame.until) continue;
      frame.amount += inclusive[node];
      frame.depth += ((depths[node] - frame.depth) * inclusive[node]) / frame.amount;
      frame.until = end[node];
      frames.set(frame.fn, frame);
    }
  }
  return [...frames.values()].filter(({ amount }) => amount >= floor).sort((a, b) => a.depth - b.depth);
}

export function weighUserFrames({ tree, nodeOf }: UserStacks, entries: Entry[], floor: number): Frame[] {
  const own = new Float64Array(tree.fn.length);
  for (const { node, amount } of entries) own[nodeOf[node]] += amount;
  return weighFrames(tree, own, floor);
}

/** A test of whether an entry's stack passes through any of these methods of the user's. */
export function passesThrough(
  { tree: { fn, end }, nodeOf }: UserStacks,
  ...methods: number[]
): (entry: Entry) => boolean {
  const isUnder = new Uint8Array(fn.length);
  for (let node = 1; node < fn.length; node = isUnder[node] ? end[node] : node + 1)
    if (methods.includes(fn[node])) isUnder.fill(1, node, end[node]);
  return ({ node }) => isUnder[nodeOf[node]] === 1;
}

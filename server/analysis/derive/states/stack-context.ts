import { Role } from '../../../dotnet/frame-roles.ts';
import { FunctionKind, isNative, type Dataset, type Tree } from '../../../model/dataset.ts';
import { classifyFrames } from '../../select/methods/roles.ts';
import { markUserCode, type Ownership } from '../../select/methods/user-code.ts';
import { memoize } from '../../support/memo.ts';

/** What the frames from the root down to a node say of a thread that is there, one bit each. */
export const Context = {
  /** Not only special frames. */
  hasCode: 1,
  hasUserCode: 2,
  /** In a request, work item or handler. */
  inWork: 4,
  inWait: 8,
  endsInWait: 16,
  /** In a host's `Run` or a message loop, with no work below it. */
  atRest: 32,
  mayWaitForWork: 64,
  spins: 128,
  /** In native code that only computes. */
  computes: 256,
  /** On the finalizer thread, outside the user's finalizers. */
  betweenFinalizers: 512,
} as const;

export const knownWait = Context.inWait | Context.endsInWait | Context.betweenFinalizers;

const endedByWork = Context.inWait | Context.atRest | Context.mayWaitForWork | Context.betweenFinalizers;
const endedByNamedFrame = Context.endsInWait | Context.spins | Context.computes;
/** Marks the one step whose effect depends on the frames above. It is no part of a context. */
const finalizes = 1 << 15;

function step(above: number, role: number, isUser: boolean): number {
  let context = role & Role.opaque ? above : above & ~endedByNamedFrame;
  if (isUser) context = (context & ~endedByWork) | Context.hasUserCode;
  if (role & Role.runsWork) context = (context & ~endedByWork) | Context.inWork;
  if (role === 0) return context;
  if (role & Role.resumesWork) context &= ~Context.inWait;
  if (role & Role.wait) context |= Context.inWait;
  if (role & Role.waitAtLeaf) context |= Context.endsInWait;
  if (role & Role.idles) context |= Context.atRest;
  if (role & Role.waitsForWork) context |= Context.mayWaitForWork;
  if (role & Role.spins) context |= Context.spins;
  if (role & Role.computes) context |= Context.computes;
  return context;
}

/** A step only clears and sets bits, so each function's is worked out once: the high half to keep, the low half to set. */
function tabulateSteps(dataset: Dataset, isUser: Uint8Array): Int32Array {
  const { kind } = dataset.functions;
  const roles = classifyFrames(dataset);
  const steps = new Int32Array(kind.length);
  for (let fn = 0; fn < steps.length; fn++) {
    const code = kind[fn] === FunctionKind.special || isNative(kind[fn]) ? 0 : Context.hasCode;
    const mark = roles[fn] & Role.finalizes ? finalizes : 0;
    const kept = step(0xffff, roles[fn], isUser[fn] === 1);
    steps[fn] = (kept << 16) | step(0, roles[fn], isUser[fn] === 1) | code | mark;
  }
  return steps;
}

function readStacks({ parent, fn }: Tree, steps: Int32Array): Uint16Array {
  const contexts = new Uint16Array(fn.length);
  for (let node = 1; node < fn.length; node++) {
    const own = steps[fn[node]];
    const context = (contexts[parent[node]] & (own >>> 16)) | (own & ~finalizes);
    contexts[node] =
      own & finalizes && !(context & Context.hasUserCode) ? context | Context.betweenFinalizers : context;
  }
  return contexts;
}

const contextsByUserCode = memoize((dataset: Dataset) =>
  memoize((isUser: Uint8Array) => readStacks(dataset.tree, tabulateSteps(dataset, isUser))),
);

/** The context of each node. */
export const readStackContexts = (dataset: Dataset, ownership: Ownership): Uint16Array =>
  contextsByUserCode(dataset)(markUserCode(dataset, ownership));

/** Whether a wait there holds up work, and so is blocked rather than idle. */
export function holdsUpWork(context: number): boolean {
  if (context & (Context.atRest | Context.betweenFinalizers)) return false;
  return (
    (context & Context.hasUserCode) !== 0 || (context & (Context.inWork | Context.mayWaitForWork)) === Context.inWork
  );
}

import { Role } from '../../dotnet/frame-roles.ts';
import { FunctionKind, type Dataset } from '../../model/dataset.ts';
import { classifyFrames } from '../methods/roles.ts';
import { markUserCode, type Ownership } from '../methods/user-code.ts';
import { memoize } from '../support/memo.ts';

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
  if (role & Role.finalizes && !(context & Context.hasUserCode)) context |= Context.betweenFinalizers;
  return context;
}

function readStacks(dataset: Dataset, isUser: Uint8Array): Uint16Array {
  const { parent, fn } = dataset.tree;
  const { kind } = dataset.functions;
  const roles = classifyFrames(dataset);
  const contexts = new Uint16Array(fn.length);
  for (let node = 1; node < fn.length; node++) {
    const own = fn[node];
    const code = kind[own] === FunctionKind.special ? 0 : Context.hasCode;
    contexts[node] = step(contexts[parent[node]], roles[own], isUser[own] === 1) | code;
  }
  return contexts;
}

const contextsByUserCode = memoize((dataset: Dataset) => memoize((isUser: Uint8Array) => readStacks(dataset, isUser)));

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

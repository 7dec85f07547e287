import { Role } from '../../dotnet/frame-roles.ts';
import { FunctionKind, SampleType, timeRows, type Dataset } from '../../model/dataset.ts';
import { classifyFrames } from '../methods/roles.ts';
import { markUserCode, type Ownership } from '../methods/user-code.ts';
import { memoize } from '../support/memo.ts';

/** In the order of `threadStates`. */
export const State = { running: 0, blocked: 1, idle: 2 } as const;

// What the stack down to a node holds.
const hasCode = 1;
const hasUserCode = 2;
const inWait = 4;
const endsInWait = 8;

/** A frame without a name says nothing, but a thread that stays in one, outside managed code, for this long is waiting. */
const motionlessMs = 1000;

const waitingState = (stack: number): number => (stack & hasUserCode ? State.blocked : State.idle);

function classify(dataset: Dataset, isUser: Uint8Array): Uint8Array {
  // Bytes are not spent waiting.
  if (dataset.description.timeUnit === 'bytes') return new Uint8Array(timeRows(dataset).node.length);
  const { parent, fn } = dataset.tree;
  const { kind } = dataset.functions;
  const roles = classifyFrames(dataset);
  const stacks = new Uint8Array(fn.length);
  const states = new Uint8Array(fn.length);
  // Time outside all frames is idle in dotTrace. A sampler's empty stack shows no work either.
  states[0] = State.idle;
  for (let node = 1; node < fn.length; node++) {
    const role = roles[fn[node]];
    let stack = stacks[parent[node]];
    if (!(role & Role.opaque)) stack &= ~endsInWait;
    if (isUser[fn[node]]) stack = (stack | hasUserCode) & ~inWait;
    if (role & Role.resumesWork) stack &= ~inWait;
    if (role & Role.wait || (role & Role.finalizes && !(stack & hasUserCode))) stack |= inWait;
    if (role & Role.waitAtLeaf) stack |= endsInWait;
    if (kind[fn[node]] !== FunctionKind.special) stack |= hasCode;
    stacks[node] = stack;

    if (stack & (inWait | endsInWait)) states[node] = waitingState(stack);
    else if (!(stack & hasCode) && (dataset.description.format === 'dtp' || role & Role.opaque))
      states[node] = State.idle;
  }
  const { node, weight, sampleType } = timeRows(dataset);
  const rowStates = new Uint8Array(node.length);
  for (let row = 0; row < node.length; row++) {
    const leaf = node[row];
    rowStates[row] = sampleType?.[row] === SampleType.absent ? State.idle : states[leaf];
    if (
      sampleType?.[row] === SampleType.external &&
      weight[row] >= motionlessMs &&
      kind[fn[leaf]] === FunctionKind.unnamed
    ) {
      rowStates[row] = waitingState(stacks[leaf]);
    }
  }
  return rowStates;
}

const statesByUserCode = memoize((dataset: Dataset) => memoize((isUser: Uint8Array) => classify(dataset, isUser)));

/** The state of each row of the time metric. Wherever frames have names, they decide. */
export const classifyThreads = (dataset: Dataset, ownership: Ownership): Uint8Array =>
  statesByUserCode(dataset)(markUserCode(dataset, ownership));

import { FunctionKind, SampleType, type Profile } from '../profile/profile.ts';
import { Role, rolesOf } from './frame-rules.ts';
import { memoize } from './memo.ts';
import { userCodeOf, type Ownership } from './user-code.ts';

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

function classify(profile: Profile, isUser: Uint8Array): Uint8Array {
  // Bytes are not spent waiting.
  if (profile.description.timeUnit === 'bytes') return new Uint8Array(profile.metrics.time.node.length);
  const { parent, fn } = profile.tree;
  const { kind } = profile.functions;
  const roles = rolesOf(profile);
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
    else if (!(stack & hasCode) && (profile.description.format === 'dtp' || role & Role.opaque))
      states[node] = State.idle;
  }
  const { node, weight, sampleType } = profile.metrics.time;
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

const statesByUserCode = memoize((profile: Profile) => memoize((isUser: Uint8Array) => classify(profile, isUser)));

/** The state of each row of the time metric. Wherever frames have names, they decide. */
export const statesOf = (profile: Profile, ownership: Ownership): Uint8Array =>
  statesByUserCode(profile)(userCodeOf(profile, ownership));

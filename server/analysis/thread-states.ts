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

function classify(profile: Profile, isUser: Uint8Array): Uint8Array {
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

    if (stack & (inWait | endsInWait)) states[node] = stack & hasUserCode ? State.blocked : State.idle;
    else if (!(stack & hasCode) && profile.description.format === 'dtp') states[node] = State.idle;
  }
  const { node, sampleType } = profile.metrics.time;
  const rowStates = new Uint8Array(node.length);
  for (let row = 0; row < node.length; row++)
    rowStates[row] = sampleType?.[row] === SampleType.absent ? State.idle : states[node[row]];
  return rowStates;
}

const statesByUserCode = memoize((profile: Profile) => memoize((isUser: Uint8Array) => classify(profile, isUser)));

/** The state of each row of the time metric. The frames decide, never whether the runtime called a sample managed. */
export const statesOf = (profile: Profile, ownership: Ownership): Uint8Array =>
  statesByUserCode(profile)(userCodeOf(profile, ownership));

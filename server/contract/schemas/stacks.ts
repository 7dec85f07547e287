import type { Static } from 'typebox';
import * as Type from 'typebox';
import { Method } from './basics.ts';

export const WaitState = Type.Enum(
  ['deadlocked', 'lock', 'task', 'io', 'running', 'native', 'waiting', 'sleeping', 'idle'],
  {
    description: '`native` is work or a wait outside managed code',
  },
);
export type WaitState = Static<typeof WaitState>;

export const StackSource = Type.Enum(['attach', 'dump', 'sampler']);
export type StackSource = Static<typeof StackSource>;

export const LockWait = Type.Object({
  lock: Type.Integer({ description: 'Tells the locks of one snapshot apart' }),
  type: Type.String(),
  heldBy: Type.Optional(Type.Integer({ description: 'The id of the thread that holds it' })),
  hasTimeout: Type.Boolean(),
});
export type LockWait = Static<typeof LockWait>;

export const stacksFormat = 'dotflame-stacks';

const frames = Type.Array(Type.String({ maxLength: 65_536 }), { description: 'Innermost first' });

/** What `stacks --json` prints, and a .stacks.json holds. Users keep these files, so version 1 must stay readable. */
export const StacksFile = Type.Object({
  format: Type.Literal(stacksFormat),
  version: Type.Literal(1),
  program: Type.Optional(Type.String()),
  processId: Type.Optional(Type.Integer()),
  runtime: Type.Optional(Type.String()),
  takenAt: Type.Optional(Type.String()),
  source: StackSource,
  pauseMs: Type.Optional(Type.Number()),
  warnings: Type.Array(Type.Object({ code: Type.String(), message: Type.String() })),
  threads: Type.Array(
    Type.Object({
      id: Type.Integer(),
      name: Type.String(),
      state: WaitState,
      frames,
      waitsFor: Type.Optional(LockWait),
    }),
  ),
  deadlocks: Type.Array(Type.Array(Type.Integer(), { minItems: 1 }), { description: 'Each thread waits for the next' }),
  awaiting: Type.Array(Type.Object({ count: Type.Integer({ minimum: 1 }), frames, awaits: Type.String() })),
});
export type StacksFile = Static<typeof StacksFile>;

const ThreadName = Type.Object({ id: Type.Integer(), name: Type.String() });
const place = {
  method: Type.Optional(Type.String({ description: "The innermost of the user's methods, or else of any" })),
};
const shownFrames = { frames: Type.Array(Method, { description: 'Innermost first' }), frameCount: Type.Integer() };

export const Stacks = Type.Object({
  source: StackSource,
  threadCount: Type.Integer(),
  deadlocks: Type.Array(Type.Array(Type.Object({ thread: ThreadName, ...place, lockType: Type.String() }))),
  groupCount: Type.Integer(),
  groups: Type.Array(
    Type.Object({
      state: WaitState,
      threadCount: Type.Integer(),
      threads: Type.Array(ThreadName, { description: 'The first of them' }),
      ...place,
      lockType: Type.Optional(Type.String()),
      hasTimeout: Type.Optional(Type.Boolean()),
      holder: Type.Optional(Type.Object({ thread: ThreadName, state: WaitState, ...place })),
      waiterCount: Type.Integer({ description: 'The threads that wait for a lock that these hold' }),
      ...shownFrames,
    }),
    { description: 'Threads with the same stack and wait, the most telling first' },
  ),
  chainCount: Type.Integer(),
  awaiting: Type.Array(
    Type.Object({
      count: Type.Integer(),
      awaits: Type.String(),
      hasUserCode: Type.Boolean(),
      ...place,
      ...shownFrames,
    }),
  ),
});
export type Stacks = Static<typeof Stacks>;

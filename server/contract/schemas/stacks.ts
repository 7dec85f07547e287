import type { Static } from 'typebox';
import * as Type from 'typebox';
import { Method, placeFields } from './basics.ts';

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

export const WaitKind = Type.Enum([
  'lock',
  'semaphore',
  'readerWriterLock',
  'task',
  'thread',
  'context',
  'staticConstructor',
  'callback',
  'fullChannel',
  'emptyChannel',
]);
export type WaitKind = Static<typeof WaitKind>;

const Awaited = Type.Object({
  kind: WaitKind,
  type: Type.String(),
  name: Type.Optional(Type.String({ description: 'A field that holds it' })),
  isInferred: Type.Boolean({ description: 'The runtime keeps no holder, so it was told from where the methods stand' }),
});

const index = Type.Integer({ minimum: 0 });

/** Something that is waited for, and its holders: those who must go on before the wait can end. */
export const Resource = Type.Object({
  ...Awaited.properties,
  threads: Type.Array(Type.Integer(), { description: 'The ids of threads that hold it' }),
  chains: Type.Array(index, { description: 'The places in `awaiting` of async methods that do' }),
  inferredFrom: Type.Optional(
    Type.Array(Type.String(), { description: 'The frames in which they took it, or read it' }),
  ),
  needs: Type.Enum(['all', 'one', 'unknown'], { description: 'How many of them must go on' }),
});
export type Resource = Static<typeof Resource>;

export const Wait = Type.Object({
  resource: index,
  hasTimeout: Type.Boolean({ description: 'A timer, or another task of a WhenAny, can end it' }),
});
export type Wait = Static<typeof Wait>;

export const stacksFormat = 'dotflame-stacks';

const frames = Type.Array(Type.String({ maxLength: 65_536 }), { description: 'Innermost first' });

const thrown = {
  type: Type.String(),
  address: Type.Optional(Type.String({ description: 'In hexadecimal. Only for the owner' })),
  ...placeFields,
};
const signal = Type.Optional(Type.String());

export const Crash = Type.Object({
  thread: Type.Integer(),
  signal,
  exceptions: Type.Array(Type.Object({ ...thrown, frames }), { description: 'Outermost first' }),
});
export type Crash = Static<typeof Crash>;

/** Work that ended with an exception: tasks whose exception nobody has looked at, or a service. */
const failure = {
  count: Type.Integer({ minimum: 1 }),
  service: Type.Optional(Type.String({ description: 'The type of the BackgroundService' })),
  ...thrown,
};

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
      wait: Type.Optional(Wait),
      ...placeFields,
    }),
  ),
  deadlocks: Type.Array(Type.Array(Type.Integer(), { minItems: 1 }), {
    description: 'Those through monitors and Locks alone. Each thread waits for the next',
  }),
  awaiting: Type.Array(
    Type.Object({
      count: Type.Integer({ minimum: 1 }),
      frames,
      awaits: Type.String(),
      isReady: Type.Optional(Type.Boolean({ description: 'Its await has finished, and it has yet to resume' })),
      wait: Type.Optional(Wait),
      ...placeFields,
    }),
  ),
  resources: Type.Optional(Type.Array(Resource)),
  cycles: Type.Optional(
    Type.Array(Type.Array(Type.Object({ thread: Type.Optional(Type.Integer()), chain: Type.Optional(index) })), {
      description: 'All deadlocks',
    }),
  ),
  crash: Type.Optional(Crash),
  failures: Type.Optional(Type.Array(Type.Object({ ...failure, frames }))),
});
export type StacksFile = Static<typeof StacksFile>;

const ThreadName = Type.Object({ id: Type.Integer(), name: Type.String() });
const place = {
  method: Type.Optional(Type.String({ description: "The innermost of the user's methods, or else of any" })),
};
const shownFrames = { frames: Type.Array(Method, { description: 'Innermost first' }), frameCount: Type.Integer() };

const sourceKey = Type.Optional(Type.String({ description: 'The key of the method at that line, if it opens' }));

const Party = Type.Object({
  count: Type.Integer(),
  thread: Type.Optional(
    Type.Object(ThreadName.properties, { description: 'The first of them. Without it, they are async calls' }),
  ),
  ...place,
  ...placeFields,
  sourceKey,
  doing: Type.String(),
});
const Step = Type.Object({
  who: Party,
  waitsFor: Awaited,
  holder: Type.Optional(Party),
  isOwn: Type.Optional(Type.Boolean({ description: 'The holder is the one that waits' })),
  takenIn: Type.Optional(Type.String({ description: "The holder's method that it was inferred from" })),
});
export type Step = Static<typeof Step>;

const Counts = Type.Object({ threads: Type.Integer(), calls: Type.Integer() });
const Hang = Type.Object({
  isDeadlock: Type.Boolean(),
  times: Type.Integer({ description: 'How many cycles or objects are alike' }),
  steps: Type.Array(Step, { description: 'One cycle, or the waits for the object' }),
  behind: Type.Array(Step, { description: 'The waits that follow from it' }),
  waiting: Type.Object(Counts.properties, { description: 'In the steps' }),
  totalBehind: Counts,
  total: Counts,
});
export type Hang = Static<typeof Hang>;

export const Stacks = Type.Object({
  source: StackSource,
  isPartial: Type.Boolean({
    description: 'A dump that lacks some or all of its heap, and so holders and async methods',
  }),
  threadCount: Type.Integer(),
  isPoolHeldUp: Type.Boolean({ description: 'Every thread of the pool waits inside its work' }),
  crash: Type.Optional(
    Type.Object({
      thread: ThreadName,
      signal,
      ...place,
      exceptions: Type.Array(Type.Object({ ...thrown, ...place, sourceKey, ...shownFrames })),
    }),
  ),
  failures: Type.Array(Type.Object({ ...failure, ...place, sourceKey, ...shownFrames }), {
    description: "Those in the user's code, services first",
  }),
  hangCount: Type.Integer(),
  hangs: Type.Array(Hang, { description: 'Deadlocks of every kind, and then queues, each with what it holds up' }),
  deadlocks: Type.Array(Type.Array(Type.Object({ thread: ThreadName, ...place, lockType: Type.String() }))),
  groupCount: Type.Integer(),
  groups: Type.Array(
    Type.Object({
      state: WaitState,
      threadCount: Type.Integer(),
      threads: Type.Array(ThreadName, { description: 'The first of them' }),
      ...place,
      ...placeFields,
      sourceKey,
      lockType: Type.Optional(Type.String()),
      hasTimeout: Type.Optional(Type.Boolean()),
      holder: Type.Optional(Type.Object({ thread: ThreadName, state: WaitState, ...place })),
      wait: Type.Optional(Step),
      isHeldUp: Type.Boolean({ description: 'By one of the hangs' }),
      waiterCount: Type.Integer({ description: 'The threads that wait for a lock that these hold' }),
      ...shownFrames,
    }),
    { description: 'Threads with the same stack and wait, the most telling first' },
  ),
  chainCount: Type.Integer(),
  callCount: Type.Integer(),
  awaiting: Type.Array(
    Type.Object({
      count: Type.Integer(),
      awaits: Type.String(),
      state: Type.Enum(['heldUp', 'pending', 'ready', 'idle'], {
        description: '`ready` ones have finished their await, and `idle` ones read an empty channel',
      }),
      blockedThreads: Type.Integer(),
      hasUserCode: Type.Boolean(),
      isRequest: Type.Boolean({ description: 'A client waits for its end' }),
      holdsUp: Type.Optional(Type.Enum(['start', 'stop'], { description: 'Of the host' })),
      ...place,
      ...placeFields,
      sourceKey,
      ...shownFrames,
    }),
  ),
});
export type Stacks = Static<typeof Stacks>;

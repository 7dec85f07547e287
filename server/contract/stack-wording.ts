import { plural } from './format.ts';
import { formatPlace } from './place.ts';
import type { Hang, Stacks, Step, WaitKind, WaitState } from './schemas/stacks.ts';

type Group = Stacks['groups'][number];

export const waitLabels: Record<WaitState, string> = {
  deadlocked: 'deadlocked',
  lock: 'waiting for a lock',
  task: 'blocked on a task',
  io: 'in input or output',
  running: 'running',
  native: 'working or waiting in native code',
  waiting: 'waiting for a signal',
  sleeping: 'sleeping',
  idle: 'idle',
};

export const nameThread = ({ id, name }: Group['threads'][number]): string =>
  name ? `${name} (${id})` : `Thread ${id}`;

const within = (method?: string): string => (method ? ` in ${method}` : '');

export function describeGroup({ threadCount, threads, state, method }: Group): string {
  const who = threadCount === 1 ? nameThread(threads[0]) : plural(threadCount, 'thread');
  return `${who}: ${waitLabels[state]}${state === 'idle' ? '' : within(method)}`;
}

/** For each kind: what is waited for, its noun, and what a holder does with it. */
const waitWords: Record<WaitKind, [part: string, noun: string, verb: string]> = {
  lock: ['', 'lock', 'holds'],
  semaphore: ['', 'semaphore', 'holds'],
  readerWriterLock: ['', 'reader-writer lock', 'holds or has claimed'],
  task: ['', 'task', 'must finish'],
  thread: ['', 'thread', 'must end'],
  context: ['its turn on ', 'synchronization context', 'serves'],
  staticConstructor: ['', 'static constructor', 'runs'],
  callback: ['a callback of ', 'cancellation source', 'runs'],
  fullChannel: ['room in ', 'full channel', 'reads'],
  emptyChannel: ['an item of ', 'empty channel', ''],
};
const namedByType: WaitKind[] = ['lock', 'context'];

export function nameAwaited({ kind, name, type }: Step['waitsFor']): string {
  // Only a task that no method finishes has a type.
  const [part, usual] = kind === 'task' && type ? ['', 'TaskCompletionSource'] : waitWords[kind];
  const noun = type.startsWith('BlockingCollection') ? usual.replace('channel', 'BlockingCollection') : usual;
  if (kind === 'staticConstructor') return `the ${noun} of ${type}`;
  return (
    part +
    (name
      ? `the ${noun} ${name}`
      : `${/^e/.test(noun) ? 'an' : 'a'} ${noun}${namedByType.includes(kind) ? ` (${type})` : ''}`)
  );
}

export const countParties = ({ threads, calls }: Hang['total']): string =>
  [threads && plural(threads, 'thread'), calls && plural(calls, 'async call')].filter(Boolean).join(' and ');

function describeAwaited({ who, waitsFor, holder, isOwn, takenIn }: Step): string {
  const { kind, isInferred } = waitsFor;
  if (!holder) return nameAwaited(waitsFor) + (kind === 'fullChannel' ? ', of which no reader was found' : '');
  const call = `${!who.thread && who.method === holder.method ? 'another' : 'the'} call${within(holder.method)}`;
  const name = isOwn ? 'it itself' : holder.thread ? nameThread(holder.thread) : call;
  const basis = isInferred ? ` (inferred${takenIn && takenIn !== holder.method ? ` from ${takenIn}` : ''})` : '';
  return kind === 'thread'
    ? `the end of ${name}`
    : `${nameAwaited(waitsFor)} that ${name} ${waitWords[kind][2]}${basis}`;
}

export function describeStep(step: Step): string {
  const { count, thread, method, file } = step.who;
  const who =
    count > 1
      ? `${plural(count, thread ? 'thread' : 'async call')} wait`
      : `${thread ? nameThread(thread) : 'An async call'} waits`;
  return `${who}${within(method)}${file ? ` (${formatPlace(step.who)})` : ''} for ${describeAwaited(step)}`;
}

/** A queue's title says what they wait for already. */
export const describeSteps = ({ isDeadlock, steps }: Hang): string[] =>
  steps.map((step) =>
    isDeadlock
      ? describeStep(step)
      : `${plural(step.who.count, step.who.thread ? 'thread' : 'async call')}${within(step.who.method)}`,
  );

export const isInferred = ({ steps }: Hang): boolean => steps.some(({ waitsFor }) => waitsFor.isInferred);

export function describeHang(hang: Hang): string {
  const { isDeadlock, times, waiting, steps } = hang;
  if (isDeadlock)
    return `Deadlock of ${countParties(waiting)}${times > 1 ? `, ${plural(times, 'time')}` : ''}${isInferred(hang) ? ' (inferred)' : ''}`;
  const [{ holder }] = steps;
  const doing = holder ? `, which is ${holder.doing}${holder.thread ? within(holder.method) : ''}` : '';
  const verb = waiting.threads + waiting.calls > 1 ? 'wait' : 'waits';
  return `${countParties(waiting)} ${verb} for ${describeAwaited({ ...steps[0], isOwn: false })}${doing}${times > 1 ? `, or for others like it` : ''}`;
}

export function describeLocks({ wait, lockType, holder, hasTimeout, waiterCount }: Group, isPartial: boolean): string {
  const holding = holder
    ? `held by ${nameThread(holder.thread)}, which is ${waitLabels[holder.state]}${within(holder.method)}`
    : isPartial
      ? 'held by a thread that this dump does not name'
      : 'not held at this moment, or its thread has ended';
  return [
    wait &&
      (lockType
        ? `The lock ${wait.waitsFor.name ?? `(${lockType})`} is ${holding}.`
        : `Waits for ${describeAwaited(wait)}.`),
    hasTimeout && 'The wait has a time-out.',
    waiterCount && `Holds a lock that ${plural(waiterCount, 'thread')} ${waiterCount === 1 ? 'waits' : 'wait'} for.`,
  ]
    .filter(Boolean)
    .join(' ');
}

export const describeNoChains = ({ source, isPartial }: Pick<Stacks, 'source' | 'isPartial'>): string =>
  source === 'sampler' || isPartial
    ? `${isPartial ? 'This dump' : 'The sampler'} cannot show pending async methods.`
    : 'No pending async method was found.';

export const describeChain = ({ count, method, awaits, state }: Stacks['awaiting'][number]): string =>
  `${plural(count, 'call')}${within(method)}${state === 'ready' ? ', ready to resume' : awaits && `, awaiting ${awaits}`}`;

export const describeFailure = ({ count, type, service, method }: Stacks['failures'][number]): string =>
  `${service ? `The service ${service} has ended` : `${plural(count, 'task')} failed unobserved,`} with ${type}${within(method)}`;

type Crash = NonNullable<Stacks['crash']>;

export const describeException = (exception: Crash['exceptions'][number], at: number): string =>
  `${at ? 'Caused by ' : ''}${exception.type}${within(exception.method)}${exception.file ? `, at ${formatPlace(exception)}` : ''}`;

export function describeCrash({ thread, signal, method, exceptions }: Crash): string {
  const [outer, inner] = [exceptions.at(0), exceptions.slice(1).at(-1)];
  // A library that wraps an exception cuts its stack short of the user's call.
  const ofUser = exceptions.slice(1).findLast(({ frames }) => frames.some(({ origin }) => origin === 'user'));
  const cause = inner ? `, caused by ${inner.type}${within((ofUser ?? inner).method)}` : '';
  // The runtime gives that call an exception which reads as a fault of its own.
  const failedFast = outer?.frames.some(({ label }) => label === 'Environment.FailFast') && 'Environment.FailFast';
  const beginner = outer?.frames.find((_, at, all) => all[at - 1]?.label.endsWith('of this recursion]'));
  const recursion = beginner ? `, by a recursion that ${beginner.label} began` : '';
  return `Crash of ${nameThread(thread)}: ${failedFast || (outer?.type ?? signal)}${within(outer?.method ?? method)}${recursion}${cause}`;
}

import { plural } from './format.ts';
import type { Stacks, WaitState } from './schemas/stacks.ts';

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

export function describeLocks({ lockType, holder, hasTimeout, waiterCount }: Group): string {
  const holding = holder
    ? `held by ${nameThread(holder.thread)}, which is ${waitLabels[holder.state]}${within(holder.method)}`
    : 'not held at this moment, or its thread has ended';
  return [
    lockType && `The lock (${lockType}) is ${holding}.`,
    hasTimeout && 'The wait has a time-out.',
    waiterCount && `Holds a lock that ${plural(waiterCount, 'thread')} ${waiterCount === 1 ? 'waits' : 'wait'} for.`,
  ]
    .filter(Boolean)
    .join(' ');
}

export const describeCycle = (cycle: Stacks['deadlocks'][number]): string[] =>
  cycle.map(
    ({ thread, method, lockType }, at) =>
      `${nameThread(thread)} waits${within(method)} for a lock (${lockType}) that ${nameThread(cycle[(at + 1) % cycle.length].thread)} holds`,
  );

export const describeChain = ({ count, method, awaits }: Stacks['awaiting'][number]): string =>
  `${plural(count, 'call')}${within(method)}${awaits && `, awaiting ${awaits}`}`;

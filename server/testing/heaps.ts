import { dotflame } from './programs.ts';

export async function recordHeap(pid: number, file: string, ...flags: string[]): Promise<string> {
  await dotflame(['record', '--heap', '-p', String(pid), '-o', file, ...flags], { reject: true });
  return file;
}

/** The four leaks of the Workload: the type that leaks, how it is held, and its root. */
export const plantedLeaks = [
  { scenario: 'leak-static', type: 'Session', kind: 'static-collection', root: 'the static field Sessions' },
  { scenario: 'leak-event', type: 'PriceBoard', kind: 'event-subscription', root: 'the static field Feed' },
  { scenario: 'leak-timer', type: 'DeliveryWatcher', kind: 'timers', root: 'the static field Instances' },
  { scenario: 'leak-finalizer', type: 'LabelScan', kind: 'finalizer-queue', root: 'the finalizer queue' },
];

import { dotflame } from './programs.ts';

export async function recordHeap(pid: number, file: string, ...flags: string[]): Promise<string> {
  await dotflame(['record', '--heap', '-p', String(pid), '-o', file, ...flags], { reject: true });
  return file;
}

/** The four leaks of the Workload: the type that leaks, how it is held, its root, and what its finding names. */
export const plantedLeaks = [
  {
    scenario: 'leak-static',
    type: 'Session',
    kind: 'static-collection',
    root: 'the static field Leaks.Sessions',
    holder: 'Leaks.Sessions',
  },
  {
    scenario: 'leak-event',
    type: 'PriceBoard',
    kind: 'event-subscription',
    root: 'the static field Leaks.Feed',
    holder: 'PriceFeed.Changed',
  },
  {
    scenario: 'leak-timer',
    type: 'DeliveryWatcher',
    kind: 'timers',
    root: 'the static field TimerQueue.Instances',
    holder: 'DeliveryWatcher.Poll',
  },
  {
    scenario: 'leak-finalizer',
    type: 'LabelScan',
    kind: 'finalizer-queue',
    root: 'the finalizer queue',
    holder: 'the finalizer of LabelScan',
  },
];

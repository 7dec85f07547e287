import { execa } from 'execa';
import { createInterface } from 'node:readline';
import { dotflame, dotnet, workloadDll } from './programs.ts';

export interface RunningWorkload {
  pid: number;
  /** Resolves at the next line that passes the test. */
  untilLine(test: (line: string) => boolean): Promise<string>;
  /** Resolves once a leaking scenario has served this many more visits. */
  afterVisits(count: number): Promise<void>;
}

export async function withWorkload<Result>(
  scenario: string[],
  work: (workload: RunningWorkload) => Promise<Result>,
): Promise<Result> {
  const child = execa(dotnet, [workloadDll, ...scenario, '--seconds', '600'], { reject: false, stdin: 'ignore' });
  const lines = createInterface({ input: child.stdout });
  const untilLine: RunningWorkload['untilLine'] = (test) =>
    new Promise((resolve, reject) => {
      lines.on('line', (line) => test(line) && resolve(line));
      void child.then(({ stderr }) => reject(new Error(`The Workload ended early. ${stderr}`)));
    });
  const visitsIn = (line: string): number => Number(line.split(' ')[1]);
  const afterVisits = async (count: number): Promise<void> => {
    const start = visitsIn(await untilLine(() => true));
    await untilLine((line) => visitsIn(line) >= start + count);
  };
  try {
    return await work({ pid: child.pid as number, untilLine, afterVisits });
  } finally {
    child.kill('SIGKILL');
    await child;
  }
}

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

import { execa } from 'execa';
import { createInterface } from 'node:readline';
import { dotnet, workloadDll } from './programs.ts';

export interface RunningWorkload {
  pid: number;
  /** Gives the scenario a line of input. */
  tell(line: string): void;
  /** Resolves at the next line that passes the test. */
  untilLine(test: (line: string) => boolean): Promise<string>;
  /** Resolves once a leaking scenario has served this many more visits. */
  afterVisits(count: number): Promise<void>;
}

export async function withWorkload<Result>(
  scenario: string[],
  work: (workload: RunningWorkload) => Promise<Result>,
): Promise<Result> {
  const child = execa(dotnet, [workloadDll, ...scenario, '--seconds', '600'], { reject: false });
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
    return await work({
      pid: child.pid as number,
      tell: (line) => child.stdin.write(`${line}\n`),
      untilLine,
      afterVisits,
    });
  } finally {
    child.kill('SIGKILL');
    await child;
  }
}

/** For the scenarios that say "Ready" once they have come to their point. */
export const withReadyWorkload = <Result>(
  scenario: string,
  work: (workload: RunningWorkload) => Promise<Result>,
): Promise<Result> =>
  withWorkload([scenario], async (workload) => {
    await workload.untilLine((line) => line === 'Ready');
    return work(workload);
  });

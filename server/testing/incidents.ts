import { execa } from 'execa';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { dotflame, dotnet, helperRoot, isWindows, tempFolder } from './programs.ts';

export const runtimes = [8, 10] as const;
export type Runtime = (typeof runtimes)[number];

export interface Incident {
  pid: number;
  /** Resolves once the scenario has done another round of its work. */
  nextRound(): Promise<void>;
}

/** `npm test` builds both. The one for .NET 8 is self-contained. */
export const incidentsCommand = (runtime: Runtime): string[] =>
  runtime === 10
    ? [dotnet, join(helperRoot, 'artifacts', 'bin', 'Cases.Incidents', 'release', 'Incidents.dll')]
    : [join(helperRoot, 'artifacts', 'incidents-net8', isWindows ? 'Incidents.exe' : 'Incidents')];

/** Runs a scenario of Cases.Incidents up to its point, and ends it after the work. */
export async function withIncident<Result>(
  scenario: string,
  runtime: Runtime | string[],
  work: (incident: Incident) => Promise<Result>,
): Promise<Result> {
  const [program, ...rest] = Array.isArray(runtime) ? runtime : incidentsCommand(runtime);
  const child = execa(program, [...rest, scenario], { reject: false, timeout: 600_000, killSignal: 'SIGKILL' });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const untilReady = async (): Promise<void> => {
    if ((await lines.next()).done) throw new Error(`${scenario} ended early. ${(await child).stderr}`);
  };
  try {
    await untilReady();
    return await work({ pid: child.pid as number, nextRound: () => (child.stdin.write('\n'), untilReady()) });
  } finally {
    child.kill('SIGKILL');
    await child;
  }
}

export async function recordDump(pid: number, file = join(tempFolder(), 'taken.dmp')): Promise<string> {
  await dotflame(['record', '--dump', '-p', String(pid), '-o', file], { reject: true });
  return file;
}

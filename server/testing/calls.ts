import { execa } from 'execa';
import { join } from 'node:path';
import { releaseBuild, runSdk } from '../tasks/build.ts';
import { dotnet, helperRoot, isWindows, tempFolder } from './programs.ts';

// helper-dotnet/Cases.Requests: a service that calls itself, and plants a secret wherever one must not be recorded.

export const secret = 'hunter2';
const project = 'Cases.Requests';
export const callsProgram = [dotnet, join(helperRoot, 'artifacts', 'bin', project, 'release', `${project}.dll`)];

/** With the real EF Core, Npgsql, SqlClient and gRPC. It is self-contained, with NuGet's runtime. */
export async function publishWithLibraries(runtime: number): Promise<string> {
  const folder = tempFolder();
  await runSdk(
    'publish',
    project,
    ...releaseBuild,
    ...['-o', folder, '--self-contained', '--use-current-runtime'],
    ...['-p:Libraries=true', `-p:CasesFramework=net${runtime}.0`, '-p:UseAppHost=true'],
    ...['--artifacts-path', join(helperRoot, 'artifacts', `libraries-net${runtime}`)],
  );
  return join(folder, isWindows ? `${project}.exe` : project);
}

/** Resolves once it listens. `visit` has it ask for every route, once. */
export async function startCalls([program, ...programArguments]: string[]) {
  const child = execa(program, [...programArguments, '--wait', 'true'], { reject: false });
  const untilPrinted = (word: string) =>
    new Promise<string>((resolve, reject) => {
      child.stdout.on('data', (text) => String(text).includes(word) && resolve(String(text)));
      void child.then(({ stderr }) => reject(new Error(`${project} ended: ${stderr}`)));
    });
  const greeting = await untilPrinted('ready');
  return {
    pid: child.pid as number,
    address: greeting.trim().split(' ').at(-1),
    async visit() {
      child.stdin.write('\n');
      await untilPrinted('done');
    },
    async end() {
      child.kill('SIGKILL');
      await child;
    },
  };
}

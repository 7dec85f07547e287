import { execa } from 'execa';
import { join } from 'node:path';
import { releaseBuild, runSdk } from '../../tasks/build.ts';
import { dotnet, helperRoot, isWindows } from '../programs.ts';

export interface Load {
  path: string;
  clients: number;
  pauseMs: number;
}

export interface Truth {
  /** Null for a healthy program. */
  cause: string | null;
  /** As Type.Method. A right finding names at least one. */
  methods: string[];
  secondaryEffects: string[];
}

export interface CaseProgram extends Truth {
  name: string;
  set: string;
  /** It warms up and runs until it is ended, rather than ending by itself. */
  isSteady: boolean;
  loads: Load[];
}

/** What a steady program measured at the end of its warm-up. */
export interface Check {
  /** Null if its clocks cannot tell. */
  holds: boolean | null;
  causeShare: number;
  busyCores: number;
  warmUpMs: number;
  isJitQuiet: boolean;
}

export interface PrintedTruth extends CaseProgram {
  runtime: string;
  cores: number;
  /** Of the whole run, or for a steady program from `ready` to its end, which is longer than a recording of it. */
  clocks: {
    elapsedMs: number;
    processId: number;
    cpuMs: number;
    threads: { id: number; name: string; cpuMs: number; waitingForCoreMs: number }[];
  };
  facts: Record<string, unknown>;
  check?: Check;
}

export interface Build {
  project: string;
  runtime: number;
}

/** Returns the command that starts the programs. For an older .NET they are self-contained, with NuGet's runtime. */
export async function publishCases({ project, runtime }: Build, folder: string): Promise<string[]> {
  if (runtime === 10) {
    await runSdk('publish', project, ...releaseBuild, '-o', folder);
    return [dotnet, join(folder, `${project}.dll`)];
  }
  await runSdk(
    'publish',
    project,
    ...releaseBuild,
    ...['-o', folder, '--self-contained', '--use-current-runtime'],
    ...[`-p:CasesFramework=net${runtime}.0`, '-p:UseAppHost=true'],
    // Apart from the normal build, whose restore this would replace, but under the path that PathMap hides.
    ...['--artifacts-path', join(helperRoot, 'artifacts', `net${runtime}`)],
  );
  return [join(folder, isWindows ? `${project}.exe` : project)];
}

export async function listCases([program, ...programArguments]: string[]): Promise<CaseProgram[]> {
  return JSON.parse((await execa(program, [...programArguments, 'list'])).stdout);
}

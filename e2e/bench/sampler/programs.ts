import { execa } from 'execa';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { releaseBuild, runSdk } from '../../../server/tasks/build.ts';
import { helperRoot, tempFolder } from '../../../server/testing/programs.ts';

export interface Progress {
  seconds: number;
  /** Rounds of its loop, or requests. */
  steps: number;
  compiledMethods: number;
  /** The time in each of the methods that `micro` times. */
  ticks: number[];
}

export interface Program {
  pid: number;
  progress(): Promise<Progress>;
}

export interface Launch {
  name: string;
  runtime: string;
  idleThreads?: number;
}

const project = 'Cases.Sampler';
const published = new Map<string, string>();

async function publish(runtime: string): Promise<string> {
  // Apart from the normal build, but under the path that PathMap hides.
  const artifacts = join(helperRoot, 'artifacts', `sampler-net${runtime}`);
  const folder = join(artifacts, 'published');
  await runSdk(
    'publish',
    project,
    ...releaseBuild,
    ...['-o', folder, '--artifacts-path', artifacts, '--self-contained', '--use-current-runtime'],
    ...[`-p:CasesFramework=net${runtime}.0`, '-p:UseAppHost=true'],
  );
  return join(folder, project);
}

/** Until tiered compilation has settled, or for 20 s, since that of a large program takes minutes. */
async function warmUp(progress: Program['progress']): Promise<void> {
  await sleep(3000);
  for (let before = await progress(); before.seconds < 20;) {
    await sleep(2000);
    const after = await progress();
    if (after.steps > before.steps && after.compiledMethods - before.compiledMethods < 20) return;
    before = after;
  }
}

/** Runs one of the programs of Cases.Sampler with the runtime's default settings, and warms it up. */
export async function withProgram(
  { name, runtime, idleThreads = 0 }: Launch,
  work: (program: Program) => Promise<void>,
): Promise<void> {
  const file = published.get(runtime) ?? (await publish(runtime));
  published.set(runtime, file);
  const child = execa(file, [name, String(idleThreads)], { cwd: tempFolder(), reject: false });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  async function nextLine(): Promise<string> {
    const line = await lines.next();
    if (line.done) throw new Error(`${name} ended early: ${(await child).stderr}`);
    return line.value;
  }
  async function progress(): Promise<Progress> {
    child.stdin.write('\n');
    const line = await nextLine();
    const [seconds, steps, compiledMethods, ...ticks] = line.split(' ').map(Number);
    if (Number.isNaN(seconds)) throw new Error(`${name} failed: ${line}`);
    return { seconds, steps, compiledMethods, ticks };
  }

  const origin = await nextLine();
  const load = origin ? execa('wrk', ['-t1', '-c32', '-d30m', `${origin}/orders?count=20`], { reject: false }) : null;
  try {
    await warmUp(progress);
    if (load && (await progress()).steps === 0) throw new Error('The service got no requests. Is wrk installed?');
    await work({ pid: child.pid as number, progress });
  } finally {
    load?.kill();
    child.stdin.end();
    await Promise.all([load, child]);
  }
}

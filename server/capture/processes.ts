import { DotflameError } from '../contract/errors.ts';
import type { ProcessList } from '../contract/schemas/recording.ts';
import { askHelper, thisMachine, type Place } from './machine.ts';
import type { Running } from './recording.ts';

export type DotnetProcess = ProcessList['processes'][number];
type Survey = Pick<ProcessList, 'processes' | 'unreachable'>;

/** The .NET processes that this user can record, without dotflame's own helpers, and those that something keeps from it. */
export async function surveyProcesses(machine = thisMachine, showsArguments = false): Promise<Survey> {
  const words = showsArguments ? ['ps', 'arguments'] : ['ps'];
  const { processes, unreachable = [], error } = await askHelper<Survey & { error: Error }>(machine, words);
  if (processes) return { processes, unreachable };
  throw new DotflameError('unreadable', error?.message ?? 'The .NET processes could not be listed: try again.');
}

export const listProcesses = async (machine = thisMachine): Promise<DotnetProcess[]> =>
  (await surveyProcesses(machine)).processes;

export const describeObstacle = ({ pid, name, obstacle }: Survey['unreachable'][number]): string =>
  `${name} (${pid}) cannot be reached, because ${obstacle}.`;

/** The one process of that name, in any case, if there is one. Several are an error, and so is one that cannot be reached. */
export async function processNamed(name: string, machine = thisMachine): Promise<DotnetProcess | undefined> {
  const wanted = name.replace(/\.(dll|exe)$/i, '').toLowerCase();
  const { processes, unreachable } = await surveyProcesses(machine);
  const named = processes.filter((each) => each.name.toLowerCase() === wanted);
  const matches = named.length ? named : processes.filter(({ container }) => container?.toLowerCase() === wanted);
  const kept = unreachable.find((each) => [each.name, each.container].some((text) => text?.toLowerCase() === wanted));
  if (kept && !matches.length) throw new DotflameError('unreadable', describeObstacle(kept));
  if (matches.length <= 1) return matches[0];
  const candidates = matches.map(
    ({ pid, commandLine, container }) => `${pid} (${container ?? commandLine.slice(0, 120)})`,
  );
  throw new DotflameError(
    'unreadable',
    `${matches.length} .NET processes are named ${name}: choose with --process-id from ${candidates.join(', ')}. dotflame ps --keep-sensitive shows their arguments.`,
  );
}

/** Where its machine does not answer, the next use of it says so. */
export const isRunning = async (pid: number, { machine = thisMachine }: Place): Promise<boolean> =>
  (await machine.probe(pid).catch(() => 'running')) === 'running';

/** The id of a running process of this user's. */
export async function findOwnProcess(target: Running): Promise<number> {
  const { machine = thisMachine } = target;
  const hint = machine === thisMachine ? ': see dotflame ps.' : ' there: see dotflame ps with the same target.';
  if ('name' in target) {
    const found = await processNamed(target.name, machine);
    if (found) return found.pid;
    throw new DotflameError('unreadable', `No .NET process of yours is named ${target.name}${hint}`);
  }
  const { pid } = target;
  // Ids below 1 stand for groups of processes.
  const state = pid > 0 && pid < 2 ** 31 ? await machine.probe(pid) : 'ended';
  if (state === 'running') return pid;
  if (state === 'ended') throw new DotflameError('unreadable', `There is no process ${pid}${hint}`);
  const kept = (await surveyProcesses(machine)).unreachable.find((each) => each.pid === pid);
  throw new DotflameError(
    'unreadable',
    kept ? describeObstacle(kept) : `Process ${pid} belongs to another user: run dotflame as that user.`,
  );
}

export async function requireProcess(pid: number, machine = thisMachine): Promise<DotnetProcess> {
  const found = (await listProcesses(machine)).find((each) => each.pid === pid);
  if (found) return found;
  throw new DotflameError('not-found', `Process ${pid} has ended, or is not a .NET process of yours: choose another.`);
}

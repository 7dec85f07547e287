import { listProcesses, requireProcess } from '../capture/processes.ts';
import { DotflameError } from '../contract/errors.ts';
import { defaultQuery, formatQuery } from '../contract/query.ts';
import { RecordingPreset, type RecordingRequest } from '../contract/schemas/recording.ts';
import type { RecordingSlot } from '../engine/recording-slot.ts';
import { defaultPage, pageArguments, type ToolOffer } from './answers.ts';
import { compact } from './compact.ts';
import type { Workspace } from './query-tools.ts';

export const listTool = ({ folder, pageUrl }: Workspace): ToolOffer => ({
  name: 'list_snapshots',
  description:
    "The profiler snapshots in the folder, newest first. A snapshot's path is the argument `snapshot` of the other tools.",
  properties: { filter: { type: 'string', description: 'Only paths that contain this text' }, ...pageArguments },
  async answer(given) {
    const { offset, limit, filter = '' } = { ...defaultPage, ...(given as { filter?: string }) };
    const all = (await folder.list()).filter(({ path }) => path.toLowerCase().includes(filter.toLowerCase()));
    const snapshots = all.slice(offset, offset + limit).map(({ path, format, sizeBytes, modifiedMs, refusal }) => ({
      path,
      format,
      sizeBytes,
      modifiedAt: new Date(modifiedMs).toISOString(),
      problem: refusal,
    }));
    return { ...compact({ snapshotCount: all.length, snapshots }, offset), link: pageUrl };
  },
});

async function recordIn(
  slot: RecordingSlot,
  request: RecordingRequest,
  signal: AbortSignal,
): ReturnType<RecordingSlot['outcome']> {
  slot.start(request, (await requireProcess(request.pid)).name);
  const stop = (): void => slot.stop();
  signal.addEventListener('abort', stop);
  const outcome = await slot.outcome().finally(() => signal.removeEventListener('abort', stop));
  if (outcome.problem) throw new DotflameError('unreadable', outcome.problem.message);
  return outcome;
}

/** They attach to a running process, and have no way to start one. */
export const recordingTools = ({ folder, engine, pageUrl }: Workspace, slot: RecordingSlot): ToolOffer[] => [
  {
    name: 'list_processes',
    description: "The user's running .NET processes, which `record` can attach to.",
    properties: {},
    // A command line may hold a password.
    answer: async () =>
      compact({ processes: (await listProcesses()).map(({ pid, name, isWebServer }) => ({ pid, name, isWebServer })) }),
  },
  {
    name: 'record',
    description:
      'Records a running .NET process into the folder, and gives the new snapshot. Choose the preset `requests` for a slow service, `allocations` for GC pressure, `heap` for a leak (it pauses the program meanwhile) and `stacks` for a hang.',
    properties: {
      pid: { type: 'integer', minimum: 1, description: 'From list_processes' },
      preset: RecordingPreset,
      seconds: { type: 'integer', minimum: 1, maximum: 120, description: '10 by default' },
    },
    required: ['pid'],
    changesThings: true,
    async answer(given, signal) {
      const {
        pid,
        preset = 'default',
        seconds = 10,
      } = given as { pid: number; preset?: RecordingPreset; seconds?: number };
      const { snapshot, notes } = await recordIn(slot, { pid, preset, durationMs: seconds * 1000 }, signal);
      return { snapshot, warnings: notes, link: `${pageUrl}?${formatQuery({ snapshot })}` };
    },
  },
  {
    name: 'diagnose',
    description:
      "Finds what is wrong with a running .NET process, told nothing of the symptom: processor, latency, memory or a hang. It takes up to a minute, and pauses the program for at most half a second at a time. Start with it. A finding's capture is the snapshot CASE/FILE of the other tools.",
    properties: {
      pid: { type: 'integer', minimum: 1, description: 'From list_processes' },
      check: { type: 'string', description: 'An earlier case: repeats its steps, and says whether its cause is gone' },
    },
    required: ['pid'],
    changesThings: true,
    async answer(given, signal) {
      const { pid, check } = given as { pid: number; check?: string };
      const { snapshot = '' } = await recordIn(slot, { pid, check, preset: 'diagnose' }, signal);
      const result = await engine.run('case', [await folder.find(snapshot)], defaultQuery, {});
      return { snapshot, ...compact(result), link: `${pageUrl}?${formatQuery({ snapshot })}` };
    },
  },
];

import * as Type from 'typebox';
import type { Machine } from '../../capture/machine.ts';
import { requireProcess, surveyProcesses } from '../../capture/processes.ts';
import { DotflameError } from '../../contract/errors.ts';
import { Live } from '../../contract/schemas/counters.ts';
import {
  LatestRecording,
  ProcessList,
  RecordingRequest,
  TargetList,
  TargetName,
} from '../../contract/schemas/recording.ts';
import { RecordingSlot } from '../../engine/recording-slot.ts';
import { answers, described } from '../requests.ts';
import type { App, Services } from '../services.ts';
import { LiveViews } from './live-views.ts';

const LiveRequest = Type.Object({
  pid: Type.Integer({ minimum: 1, description: 'One of /api/processes' }),
  target: TargetName,
  counters: Type.Optional(Type.Boolean({ description: 'With every counter, and not only the vitals' })),
});

export function recordingRoutes(app: App, { folder, engine, targets }: Services): void {
  const slot = new RecordingSlot(folder, engine, () => void app.close());
  // Stacks take a moment, so they need not wait for the end of a condition that may be armed for days.
  const sideSlot = new RecordingSlot(folder, engine, () => void app.close());
  const latest = (): LatestRecording => ({ recording: slot.latest });
  const config = { ownerOnly: true };
  const live = new LiveViews();
  app.addHook('onClose', async () => {
    await Promise.all([slot.close(), sideSlot.close(), live.close()]);
    await Promise.all(targets.map((machine) => machine.close()));
  });

  /** A request can only choose among the commands that the server was given. */
  function machineOf(target: string | undefined): Machine | undefined {
    const found = targets.find(({ via }) => via.name === target);
    if (found || !target) return found;
    throw new DotflameError('not-found', 'The server was not started with that target: choose one of /api/targets.');
  }

  app.get(
    '/api/targets',
    { ...described('List the other machines that the server was started with', {}, TargetList), config },
    async () => ({ targets: targets.map(({ via }) => via.name) }),
  );

  app.get(
    '/api/processes',
    {
      schema: {
        summary: 'List the .NET processes that can be recorded',
        querystring: Type.Object({ target: TargetName }),
        response: answers(ProcessList),
      },
      config,
    },
    ({ query }) => surveyProcesses(machineOf(query.target)),
  );

  app.get(
    '/api/live',
    {
      schema: {
        summary: "A running process's counters. Asking starts the watching, which stops when nobody has asked for 15 s",
        querystring: LiveRequest,
        response: answers(Live),
      },
      config,
    },
    async ({ query: { pid, target = '', counters = false } }) => {
      const [key, machine] = [`${pid} ${target}`, machineOf(target)];
      if (!live.has(key)) live.open(key, await requireProcess(pid, machine), machine);
      return live.read(key, counters);
    },
  );

  app.get('/api/recording', { ...described('The running or last recording', {}, LatestRecording), config }, async () =>
    latest(),
  );

  app.post(
    '/api/recording',
    { schema: { summary: 'Record a running process', body: RecordingRequest, response: answers(LatestRecording) } },
    async ({ body }) => {
      const machine = machineOf(body.target);
      const { name } = await requireProcess(body.pid, machine);
      const isWaiting = slot.latest?.phase === 'waiting' && !slot.latest.outcome;
      const chosen = isWaiting && body.preset === 'stacks' && !body.when ? sideSlot : slot;
      chosen.start(body, name, machine);
      const recording = chosen.latest;
      if (chosen === sideSlot) await chosen.outcome();
      return { recording };
    },
  );

  app.post(
    '/api/recording/save',
    described('Save what an armed recording has kept, without waiting for its condition', {}, LatestRecording),
    async () => {
      slot.saveNow?.();
      return latest();
    },
  );

  app.post('/api/recording/stop', described('Stop the recording, and keep it', {}, LatestRecording), async () => {
    slot.stop();
    return latest();
  });
}

import * as Type from 'typebox';
import { listProcesses, requireProcess } from '../../capture/processes.ts';
import { Live } from '../../contract/schemas/counters.ts';
import { LatestRecording, ProcessList, RecordingRequest } from '../../contract/schemas/recording.ts';
import { RecordingSlot } from '../../engine/recording-slot.ts';
import { answers, described } from '../requests.ts';
import type { App, Services } from '../services.ts';
import { LiveViews } from './live-views.ts';

const LiveRequest = Type.Object({
  pid: Type.Integer({ minimum: 1, description: 'One of /api/processes' }),
  counters: Type.Optional(Type.Boolean({ description: 'With every counter, and not only the vitals' })),
});

export function recordingRoutes(app: App, { folder, engine }: Services): void {
  const slot = new RecordingSlot(folder, engine, () => void app.close());
  const latest = (): LatestRecording => ({ recording: slot.latest });
  const config = { ownerOnly: true };
  const live = new LiveViews();
  app.addHook('onClose', () => Promise.all([slot.close(), live.close()]));

  app.get(
    '/api/processes',
    { ...described('List the .NET processes that can be recorded', {}, ProcessList), config },
    async () => ({ processes: await listProcesses() }),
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
    async ({ query: { pid, counters = false } }) => {
      if (!live.has(pid)) live.open(await requireProcess(pid));
      return live.read(pid, counters);
    },
  );

  app.get('/api/recording', { ...described('The running or last recording', {}, LatestRecording), config }, async () =>
    latest(),
  );

  app.post(
    '/api/recording',
    { schema: { summary: 'Record a running process', body: RecordingRequest, response: answers(LatestRecording) } },
    async ({ body }) => {
      slot.start(body, (await requireProcess(body.pid)).name);
      return latest();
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

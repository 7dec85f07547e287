import { listProcesses } from '../../capture/processes.ts';
import { DotflameError } from '../../contract/errors.ts';
import { LatestRecording, ProcessList, RecordingRequest } from '../../contract/schemas/recording.ts';
import { answers, described } from '../requests.ts';
import type { App, Services } from '../services.ts';
import { RecordingSlot } from './recording-slot.ts';

export function recordingRoutes(app: App, { folder }: Services): void {
  const slot = new RecordingSlot(folder, () => void app.close());
  const latest = (): LatestRecording => ({ recording: slot.latest });
  const config = { ownerOnly: true };
  app.addHook('onClose', () => slot.close());

  app.get(
    '/api/processes',
    { ...described('List the .NET processes that can be recorded', {}, ProcessList), config },
    async () => ({ processes: await listProcesses() }),
  );

  app.get('/api/recording', { ...described('The running or last recording', {}, LatestRecording), config }, async () =>
    latest(),
  );

  app.post(
    '/api/recording',
    { schema: { summary: 'Record a running process', body: RecordingRequest, response: answers(LatestRecording) } },
    async ({ body }) => {
      const target = (await listProcesses()).find(({ pid }) => pid === body.pid);
      if (!target) {
        throw new DotflameError(
          'not-found',
          `Process ${body.pid} has ended, or is not a .NET process of yours: choose another.`,
        );
      }
      slot.start(body, target.name);
      return latest();
    },
  );

  app.post('/api/recording/stop', described('Stop the recording, and keep it', {}, LatestRecording), async () => {
    slot.stop();
    return latest();
  });
}

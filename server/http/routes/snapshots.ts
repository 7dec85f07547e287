import { setTimeout } from 'node:timers/promises';
import * as Type from 'typebox';
import { SnapshotList, SnapshotState } from '../../contract/schemas/library.ts';
import type { Snapshot } from '../../library/snapshot.ts';
import { answers, snapshotParameter } from '../requests.ts';
import type { App, Services } from '../services.ts';

/** How long /api/status waits for a decode. Most finish in this time, which saves the page a second request. */
const statusWaitMs = 250;

export function snapshotRoutes(app: App, { folder, decodes }: Services): void {
  const stateOf = (snapshot: Snapshot): SnapshotState =>
    folder.writes.isBeingWritten(snapshot)
      ? { version: snapshot.version, state: 'writing' }
      : decodes.stateOf(snapshot);

  app.get(
    '/api/snapshots',
    { schema: { summary: 'List the folder', response: answers(SnapshotList) } },
    async ({ role }) => ({
      snapshots: (await folder.list()).map((snapshot) => ({
        path: snapshot.path,
        format: snapshot.format,
        archive: snapshot.archive,
        sizeBytes: snapshot.sizeBytes,
        modifiedAt: new Date(snapshot.modifiedMs).toISOString(),
        ...stateOf(snapshot),
      })),
      folder: role === 'owner' ? folder.root : undefined,
    }),
  );

  const stateSchema = { querystring: Type.Object(snapshotParameter), response: answers(SnapshotState) };

  app.get(
    '/api/status',
    { schema: { summary: 'Start decoding a snapshot, and tell how far it is', ...stateSchema } },
    async ({ query }) => {
      const snapshot = await folder.find(query.snapshot);
      if (!folder.writes.isBeingWritten(snapshot)) {
        await Promise.race([Promise.allSettled([decodes.ensure(snapshot)]), setTimeout(statusWaitMs)]);
      }
      return stateOf(snapshot);
    },
  );

  app.post('/api/retry', { schema: { summary: 'Forget that a decode failed', ...stateSchema } }, async ({ query }) => {
    const snapshot = await folder.find(query.snapshot);
    decodes.forgetFailure(snapshot);
    return decodes.stateOf(snapshot);
  });

  app.post('/api/cancel', { schema: { summary: 'Stop a decode', ...stateSchema } }, async ({ query }) => {
    const snapshot = await folder.find(query.snapshot);
    await decodes.cancel(snapshot);
    return decodes.stateOf(snapshot);
  });
}

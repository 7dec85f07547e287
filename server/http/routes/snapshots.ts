import { setTimeout } from 'node:timers/promises';
import * as Type from 'typebox';
import { SnapshotList, SnapshotState, type SnapshotRow } from '../../contract/schemas/library.ts';
import type { Snapshot } from '../../library/snapshot.ts';
import { answers, described, snapshotParameter } from '../requests.ts';
import type { App, Services } from '../services.ts';

/** How long /api/status waits for a decode. Most finish in this time, which saves the page a second request. */
const statusWaitMs = 250;

/** How long the list waits for what it can do without. */
const listWaitMs = 150;

const listParameters = {
  partial: Type.Optional(
    Type.Boolean({ description: 'Answer at once with the rows found so far, if the folder is still being read' }),
  ),
};

export function snapshotRoutes(app: App, { folder, decodes, engine: { previews } }: Services): void {
  const stateOf = (snapshot: Snapshot, isCached?: (entry: string) => boolean): SnapshotState =>
    folder.writes.isBeingWritten(snapshot)
      ? { version: snapshot.version, revision: snapshot.revision, state: 'writing' }
      : decodes.stateOf(snapshot, isCached);

  async function rowsOf(snapshots: Snapshot[]): Promise<SnapshotRow[]> {
    const cached = decodes.cache.presentEntries();
    const states = snapshots.map((snapshot) => stateOf(snapshot, (entry) => cached.has(entry)));
    const catchingUp = previews.catchUp(snapshots.filter((_, index) => states[index].state === 'ready'));
    if (catchingUp) await Promise.race([catchingUp, setTimeout(listWaitMs)]);
    return snapshots.map((snapshot, index) => {
      const { path, format, archive, sizeBytes, modifiedMs } = snapshot;
      const row = { path, format, archive, sizeBytes, modifiedAt: new Date(modifiedMs).toISOString() };
      return Object.assign(row, states[index], previews.of(snapshot));
    });
  }

  app.get('/api/snapshots', described('List the folder', listParameters, SnapshotList), async ({ role, query }) => {
    const wasRead = folder.hasBeenRead;
    const whole = await (query.partial ? Promise.race([folder.list(), setTimeout(listWaitMs)]) : folder.list());
    return {
      snapshots: await rowsOf(whole ?? folder.listSoFar()),
      isPartial: whole || wasRead ? undefined : true,
      ...(role === 'owner' && { folder: folder.root, recovered: folder.recovered }),
    };
  });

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

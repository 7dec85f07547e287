import { setTimeout } from 'node:timers/promises';
import * as Type from 'typebox';
import { filesOfLaunch } from '../../capture/launch-files.ts';
import { Launch, SnapshotList, SnapshotState, type SnapshotRow } from '../../contract/schemas/library.ts';
import { withEvents, type Snapshot } from '../../library/snapshot.ts';
import { answers, described, snapshotParameter } from '../requests.ts';
import type { App, Services } from '../services.ts';

/** How long /api/status waits for a decode. Most finish in this time, which saves the page a second request. */
const statusWaitMs = 250;

const largeTraceBytes = 20e6;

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

  // A visitor sees only names that the list shows too.
  const ofLaunch = described('The recordings of the launch that wrote a snapshot', snapshotParameter, Launch);
  app.get('/api/launch', ofLaunch, async ({ query }) => {
    const { file, path } = await folder.find(query.snapshot);
    const processes = [];
    for (const { name, label } of filesOfLaunch(file))
      for (const each of await folder.inspect(path.replace(/[^/]*$/, () => name))) {
        // Only the output's content says which process it holds.
        if (!label) await previews.learn(each);
        processes.push({
          path: each.path,
          name: label || (previews.of(each)?.program?.replace(/\.(dll|exe)$/i, '') ?? name),
        });
      }
    return { processes };
  });

  const stateSchema = { querystring: Type.Object(snapshotParameter), response: answers(SnapshotState) };

  function decodeRoutes(prefix: string, subject: string, find: (path: string) => Promise<Snapshot>): void {
    const schemaOf = (summary: string) => ({ schema: { summary, ...stateSchema } });

    app.get(`${prefix}/status`, schemaOf(`Start decoding ${subject}, and tell how far it is`), async ({ query }) => {
      const snapshot = await find(query.snapshot);
      if (!folder.writes.isBeingWritten(snapshot)) {
        await Promise.race([Promise.allSettled([decodes.ensure(snapshot)]), setTimeout(statusWaitMs)]);
      }
      return {
        ...stateOf(snapshot),
        largeMb: !snapshot.archive && snapshot.sizeBytes > largeTraceBytes ? snapshot.sizeBytes / 1e6 : undefined,
      };
    });

    app.post(`${prefix}/retry`, schemaOf(`Forget that decoding ${subject} failed`), async ({ query }) => {
      const snapshot = await find(query.snapshot);
      decodes.forgetFailure(snapshot);
      return decodes.stateOf(snapshot);
    });

    app.post(`${prefix}/cancel`, schemaOf(`Stop decoding ${subject}`), async ({ query }) => {
      const snapshot = await find(query.snapshot);
      await decodes.cancel(snapshot);
      return decodes.stateOf(snapshot);
    });
  }
  decodeRoutes('/api', 'a snapshot', (path) => folder.find(path));
  decodeRoutes('/api/events', "a trace's list of events", async (path) => withEvents(await folder.find(path)));
}

import { LRUCache } from 'lru-cache';
import { posix } from 'node:path';
import { defaultQuery, formatQuery, pickQuery, type Query } from '../contract/query.ts';
import type { History } from '../contract/schemas/comparison.ts';
import type { SnapshotFolder } from '../library/folder.ts';
import type { Snapshot } from '../library/snapshot.ts';
import type { Engine } from './engine.ts';

const maxPoints = 200;
type Point = Pick<History['points'][number], 'state' | 'inclusive' | 'exclusive'>;

/** Computes a method's share in a folder's snapshots, one at a time, for as long as somebody keeps asking. */
export class Histories {
  private readonly known = new LRUCache<string, Point>({ max: 20_000, ttl: 600_000 });
  private isWorking = false;
  private askedAtMs = 0;

  constructor(
    private readonly folder: SnapshotFolder,
    private readonly engine: Engine,
  ) {}

  async of(query: Query): Promise<History> {
    const snapshot = await this.folder.find(query.snapshot);
    const subject = await this.engine.run('history/subject', [snapshot], query, {});
    if (!subject) return { snapshotCount: 0, points: [] };
    // Threads, ranges and keys belong to one recording, so only these filters carry over.
    const shared: Query = {
      ...defaultQuery,
      ...pickQuery(query, ['state', 'justMyCode', 'mine', 'notMine', 'showPlumbing', 'showGcPolls', 'types']),
      metric: subject.metric,
    };
    const keyOf = ({ path, revision }: Snapshot): string =>
      JSON.stringify([path, revision, subject.identity, formatQuery(shared)]);

    const siblings = (await this.folder.list()).filter(
      ({ path, refusal }) => !refusal && posix.dirname(path) === posix.dirname(snapshot.path),
    );
    const shown = siblings.slice(0, maxPoints);
    this.askedAtMs = Date.now();
    void this.workThrough(
      shown.filter((each) => !this.known.has(keyOf(each)) && !this.folder.writes.isBeingWritten(each)),
      async (each) => {
        const shares = await this.engine
          .run('history/shares', [each], shared, { identity: subject.identity })
          .catch(() => undefined);
        this.known.set(keyOf(each), { state: shares ? 'known' : 'unavailable', ...shares });
      },
    );
    const points = shown.toReversed().map((each) => ({
      path: each.path,
      modifiedAt: new Date(each.modifiedMs).toISOString(),
      ...(this.known.get(keyOf(each)) ?? { state: 'pending' as const }),
    }));
    return { method: subject.method, snapshotCount: siblings.length, points };
  }

  close(): void {
    this.askedAtMs = 0;
  }

  private async workThrough(snapshots: Snapshot[], learn: (snapshot: Snapshot) => Promise<void>): Promise<void> {
    if (this.isWorking) return;
    this.isWorking = true;
    for (const snapshot of snapshots) if (Date.now() - this.askedAtMs < 10_000) await learn(snapshot);
    this.isWorking = false;
  }
}

import { LRUCache } from 'lru-cache';
import { posix } from 'node:path';
import { filterNames, keyOfQuery, type Query } from '../contract/query.ts';
import type { History } from '../contract/schemas/comparison.ts';
import type { SnapshotFolder } from '../library/folder.ts';
import type { Snapshot } from '../library/snapshot.ts';
import type { Engine } from './engine.ts';

const maxPoints = 200;
type Point = Omit<History['points'][number], 'path' | 'modifiedAt'>;

/** Computes a method's share in each snapshot of a folder, one snapshot at a time, while the page keeps polling. */
export class Histories {
  private readonly known = new LRUCache<string, Point>({ max: 20_000, ttl: 600_000 });
  private isWorking = false;
  private lastPollMs = 0;

  constructor(
    private readonly folder: SnapshotFolder,
    private readonly engine: Engine,
  ) {}

  async of(query: Query): Promise<History> {
    const snapshot = await this.folder.find(query.snapshot);
    const subject = await this.engine.run('history/subject', [snapshot], query, {});
    if (!subject) return { snapshotCount: 0, points: [] };
    const asked = keyOfQuery(query, [...filterNames, 'group', 'selected']);
    const keyOf = ({ path, revision }: Snapshot): string => JSON.stringify([path, revision, snapshot.revision, asked]);

    const siblings = (await this.folder.list()).filter(
      ({ path, refusal }) => !refusal && posix.dirname(path) === posix.dirname(snapshot.path),
    );
    const shown = siblings.slice(0, maxPoints);
    this.lastPollMs = Date.now();
    void this.computeWhilePolled(
      shown.filter((each) => !this.known.has(keyOf(each)) && !this.folder.writes.isBeingWritten(each)),
      async (each) => {
        const shares = await this.engine.run('history/shares', [each, snapshot], query, {}).catch(() => undefined);
        this.known.set(keyOf(each), { state: shares ? 'known' : 'unavailable', ...shares });
      },
    );
    const points = shown.toReversed().map((each) => ({
      path: each.path,
      modifiedAt: new Date(each.modifiedMs).toISOString(),
      ...(this.known.get(keyOf(each)) ?? { state: 'pending' as const }),
    }));
    return { method: subject, snapshotCount: siblings.length, points };
  }

  close(): void {
    this.lastPollMs = 0;
  }

  private async computeWhilePolled(
    snapshots: Snapshot[],
    compute: (snapshot: Snapshot) => Promise<void>,
  ): Promise<void> {
    if (this.isWorking) return;
    this.isWorking = true;
    for (const snapshot of snapshots) if (Date.now() - this.lastPollMs < 10_000) await compute(snapshot);
    this.isWorking = false;
  }
}

import { LRUCache } from 'lru-cache';
import { posix } from 'node:path';
import type { SnapshotFolder } from '../library/folder.ts';
import type { Snapshot } from '../library/snapshot.ts';

/** Asks one question of many snapshots, one at a time, for as long as the page keeps polling. */
export class Survey<Answer> {
  private readonly known = new LRUCache<string, { answer?: Answer }>({ max: 20_000, ttl: 600_000 });
  private isWorking = false;
  private lastPollMs = 0;

  constructor(private readonly folder: SnapshotFolder) {}

  /** The snapshots that open and lie in the same folder, newest first. */
  async beside({ path }: Snapshot): Promise<Snapshot[]> {
    return (await this.folder.list()).filter(
      (each) => !each.refusal && posix.dirname(each.path) === posix.dirname(path),
    );
  }

  /** What is known so far: undefined for a snapshot that is pending, and no `answer` for one that has none. */
  poll(
    snapshots: Snapshot[],
    question: string,
    ask: (snapshot: Snapshot) => Promise<Answer | undefined>,
  ): ({ answer?: Answer } | undefined)[] {
    const keyOf = ({ path, revision }: Snapshot): string => JSON.stringify([path, revision, question]);
    this.lastPollMs = Date.now();
    void this.computeWhilePolled(
      snapshots.filter((each) => !this.known.has(keyOf(each)) && !this.folder.writes.isBeingWritten(each)),
      async (each) => void this.known.set(keyOf(each), { answer: await ask(each).catch(() => undefined) }),
    );
    return snapshots.map((each) => this.known.get(keyOf(each)));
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

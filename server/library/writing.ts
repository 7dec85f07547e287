import { LRUCache } from 'lru-cache';
import type { Snapshot } from './snapshot.ts';

/**
 * How long a file must stay unchanged to count as complete. One that was seen growing must wait longer, since a
 * recorder pauses between flushes, whereas a copy writes without a pause.
 */
const quietMs = { fresh: 1500, growing: 5000 };

/** Detects files that are still being written. No portable system call does that, so it uses modification times. */
export class WriteWatch {
  private readonly seen = new LRUCache<string, { version: string; modifiedMs: number; quietMs: number }>({
    max: 50_000,
  });

  isBeingWritten({ file, version, modifiedMs }: Snapshot, nowMs = Date.now()): boolean {
    let last = this.seen.get(file);
    if (last?.version !== version) {
      const isGrowing = last !== undefined && Math.abs(modifiedMs - last.modifiedMs) < quietMs.growing;
      last = { version, modifiedMs, quietMs: isGrowing ? quietMs.growing : quietMs.fresh };
      this.seen.set(file, last);
    }
    return Math.abs(nowMs - modifiedMs) < last.quietMs;
  }

  /** Skips the wait for a file that dotflame wrote itself. */
  markComplete({ file, version, modifiedMs }: Snapshot): void {
    this.seen.set(file, { version, modifiedMs, quietMs: 0 });
  }
}

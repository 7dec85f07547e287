import { LRUCache } from 'lru-cache';
import type { Snapshot } from './snapshot.ts';

/** A copy ends abruptly, so a new file is trusted soon. A recorder pauses between flushes, so a growing one is not. */
export const quietMs = { fresh: 1500, growing: 5000 };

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

import { describeBuild, recordedAtMs } from '../../server/contract/builds.ts';
import type { SnapshotRow } from '../../server/contract/schemas/library.ts';

/** Files that were copied together have dates in no useful order. */
const copiedWithinMs = 5000;

/** Oldest first. Where only the files' dates say, and hardly differ, the order given stays. */
export function orderRuns(rows: SnapshotRow[]): SnapshotRow[] {
  const dates = rows.map(({ modifiedAt }) => Date.parse(modifiedAt));
  const areCopies = Math.max(...dates) - Math.min(...dates) < copiedWithinMs;
  const byDate = areCopies ? rows : rows.toSorted((a, b) => Date.parse(a.modifiedAt) - Date.parse(b.modifiedAt));
  return rows.some(({ startedAt }) => startedAt)
    ? byDate.toSorted((a, b) => recordedAtMs(a) - recordedAtMs(b))
    : byDate;
}

/** A first guess at which of them are the later side: by build, or else by name without its digits, or else the later half. */
export function guessLater(ordered: SnapshotRow[]): string[] {
  for (const keyOf of [describeBuild, ({ path }: SnapshotRow) => path.replace(/\d+/g, '')])
    if (new Set(ordered.map(keyOf)).size === 2)
      return ordered.flatMap((row) => (keyOf(row) === keyOf(ordered[0]) ? [] : row.path));
  return ordered.slice(Math.ceil(ordered.length / 2)).map(({ path }) => path);
}

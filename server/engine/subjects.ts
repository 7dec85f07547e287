import { DotflameError } from '../contract/errors.ts';
import { mostRuns, nameRuns } from '../contract/merged.ts';
import type { Query } from '../contract/query.ts';
import type { SnapshotFolder } from '../library/folder.ts';
import type { Snapshot } from '../library/snapshot.ts';
import type { Inputs } from '../queries/definition.ts';

export const needsBase = (needs: keyof Inputs): boolean => needs === 'pair' || needs === 'runs';

/** The snapshots that a query is about, the earlier first, and the query with `base` naming just those. */
export async function findSubjects(
  folder: SnapshotFolder,
  needs: keyof Inputs,
  query: Query,
): Promise<[Snapshot[], Query]> {
  const found = await Promise.all(
    (needsBase(needs) ? [query.base, query.snapshot] : [query.snapshot]).map((path) => folder.find(path)),
  );
  if (needs !== 'runs') return [found, query];
  const sides = found.map((each) => each.members ?? [each]);
  if (sides.some(({ length }) => length > mostRuns))
    throw new DotflameError('usage', `A side of a comparison has at most ${mostRuns} runs: choose fewer.`);
  const [base, snapshot] = sides.map((side) => nameRuns(side.map(({ path }) => path)));
  return [sides.flat(), { ...query, base, snapshot }];
}

import { filterNames, keyOfQuery, type Query } from '../contract/query.ts';
import type { History, HistoryValues } from '../contract/schemas/comparison.ts';
import type { Snapshot } from '../library/snapshot.ts';
import type { Engine } from './engine.ts';
import type { Survey } from './survey.ts';

const maxPoints = 200;

const isHeap = ({ format }: Snapshot): boolean => format === 'gcdump' || format === 'dump';

/** A method's share in each snapshot of its folder, or a type's in each heap, as far as it is known by now. */
export async function pollHistory(
  survey: Survey<HistoryValues>,
  engine: Engine,
  snapshot: Snapshot,
  query: Query,
): Promise<History> {
  const subject = await engine.run('history/subject', [snapshot], query, {});
  if (!subject) return { snapshotCount: 0, points: [] };
  const siblings = (await survey.beside(snapshot)).filter(
    (each) => each.format !== 'case' && isHeap(each) === isHeap(snapshot),
  );
  const shown = siblings.slice(0, maxPoints);
  const question = `${snapshot.revision} ${keyOfQuery(query, [...filterNames, 'group', 'selected'])}`;
  const known = survey.poll(shown, question, (each) => engine.run('history/shares', [each, snapshot], query, {}));
  const points = shown.map(({ path, modifiedMs }, index): History['points'][number] => ({
    path,
    modifiedAt: new Date(modifiedMs).toISOString(),
    state: !known[index] ? 'pending' : known[index].answer ? 'known' : 'unavailable',
    ...known[index]?.answer,
  }));
  return { method: subject, snapshotCount: siblings.length, points: points.reverse() };
}

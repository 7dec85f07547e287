import { recordedAtMs } from '../contract/builds.ts';
import { filterNames, keyOfQuery, parseQuery, type Query } from '../contract/query.ts';
import type { History, HistoryValues } from '../contract/schemas/comparison.ts';
import { hashOf, type Snapshot } from '../library/snapshot.ts';
import type { Engine } from './engine.ts';
import type { Survey } from './survey.ts';

const maxPoints = 200;

export type Step = NonNullable<History['points'][number]['step']>;

const isHeap = ({ format }: Snapshot): boolean => format === 'gcdump' || format === 'dump';

/** A method's share in each snapshot of its folder, or a type's in each heap, as far as it is known by now. */
export async function pollHistory(
  [survey, steps]: [Survey<HistoryValues>, Survey<Step>],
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
  const points = shown
    .map((each, index) => ({
      each,
      path: each.path,
      modifiedAt: new Date(each.modifiedMs).toISOString(),
      state: !known[index] ? ('pending' as const) : known[index].answer ? ('known' as const) : ('unavailable' as const),
      ...known[index]?.answer,
    }))
    .reverse()
    .sort((a, b) => recordedAtMs(a) - recordedAtMs(b));

  // The order is known only once all are.
  const isOrdered = !known.includes(undefined);
  const earlierOf = new Map(
    points.flatMap((point, index) => {
      const earlier = points
        .slice(0, index)
        .findLast(({ state, program }) => state === 'known' && program === point.program);
      return isOrdered && point.state === 'known' && earlier
        ? [[point.each, [earlier.each, point.query]] as const]
        : [];
    }),
  );
  const stepped = [...earlierOf.keys()];
  const found = steps.poll(
    stepped,
    `${question} ${hashOf(
      points.map(({ each }) => each.revision),
      16,
    )}`,
    async (later) => {
      const [earlier, own] = earlierOf.get(later) as [Snapshot, string];
      const asked = { ...parseQuery(new URLSearchParams(own)), snapshot: later.path };
      const change = await engine.run('history/step', [earlier, later], asked, {});
      return change && { base: earlier.path, ...change };
    },
  );
  return {
    method: subject,
    snapshotCount: siblings.length,
    points: points.map(({ each, ...point }) => ({ ...point, step: found[stepped.indexOf(each)]?.answer })),
    isPending: !isOrdered || found.includes(undefined),
  };
}

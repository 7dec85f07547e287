import type { Query } from '../contract/query.ts';
import type { ParametersOf, QueryName, ResultOf } from '../queries/run.ts';
import { openSnapshot } from './open-snapshot.ts';

/** `only` chooses one of the snapshots, by its place among the paths. */
export type Ask = <Name extends QueryName>(
  name: Name,
  query: Query,
  parameters: ParametersOf<Name>,
  only?: number,
) => ResultOf<Name>;

/** Opens snapshots, and gives a function that answers queries about them. */
export async function openForQueries(...paths: string[]): Promise<Ask> {
  const open = async () => {
    const datasets = [];
    for (const path of paths) datasets.push(await openSnapshot(path));
    return datasets;
  };
  // The analysis loads while the decoder works, and never for a command that needs none.
  const [datasets, { runQuery }] = await Promise.all([open(), import('../queries/run.ts')]);
  return (name, query, parameters, only) =>
    runQuery(name, only === undefined ? datasets : [datasets[only]], query, parameters);
}

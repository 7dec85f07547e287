import { setTimeout } from 'node:timers/promises';
import type { Query } from '../contract/query.ts';
import type { ParametersOf, QueryName, ResultOf, runQuery } from '../queries/run.ts';
import { openSnapshot } from './open-snapshot.ts';

/** `only` chooses one of the snapshots, by its place among the paths. */
export type Ask = <Name extends QueryName>(
  name: Name,
  query: Query,
  parameters: ParametersOf<Name>,
  only?: number,
) => ResultOf<Name>;

/** Time to start the decoder, which loading would otherwise hold up. */
const headStartMs = 15;

/** Opens snapshots, and gives a function that answers queries about them. */
export const openForQueries = (...paths: string[]): Promise<Ask> => openAll(paths, true);

/** The same, but Ctrl+C is left to the caller. */
export const openDespiteSignals = (...paths: string[]): Promise<Ask> => openAll(paths, false);

async function openAll(paths: string[], exitsOnSignals: boolean): Promise<Ask> {
  const open = async () => {
    const datasets = [];
    for (const path of paths) datasets.push(await openSnapshot(path, exitsOnSignals));
    return datasets;
  };
  // The analysis loads while the decoder works, and never for a command that needs none.
  const opening = open();
  async function loadAnalysis(): Promise<typeof runQuery> {
    await Promise.race([opening, setTimeout(headStartMs)]);
    return (await import('../queries/run.ts')).runQuery;
  }
  const [datasets, run] = await Promise.all([opening, loadAnalysis()]);
  return (name, query, parameters, only) =>
    run(name, only === undefined ? datasets : [datasets[only]], query, parameters);
}

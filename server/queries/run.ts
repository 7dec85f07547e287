import { filterProfile } from '../analysis/select/filters/filtered-profile.ts';
import { interpret } from '../analysis/derive/interpret.ts';
import { setLimiter } from '../analysis/support/time-limit.ts';
import type { Runs } from '../analysis/views/compare/runs.ts';
import { splitMerged } from '../contract/merged.ts';
import type { Query } from '../contract/query.ts';
import type { Dataset } from '../model/dataset.ts';
import { runWithTimeout } from '../platform/time-limit.ts';
import type { Inputs, QueryDefinition } from './definition.ts';
import * as list from './list.ts';

type Definition = (typeof list)[keyof typeof list];
type RunOf<Name extends QueryName> = Extract<Definition, { name: Name }>['run'];

export type QueryName = Definition['name'];
export type ParametersOf<Name extends QueryName> = Parameters<RunOf<Name>>[2];
export type ResultOf<Name extends QueryName> = ReturnType<RunOf<Name>>;

setLimiter(runWithTimeout);

export const queryDefinitions = Object.values(list) as unknown as QueryDefinition<QueryName>[];

export const definitionOf = (name: QueryName): QueryDefinition<QueryName> =>
  queryDefinitions.find((each) => each.name === name) as QueryDefinition<QueryName>;

/** The earlier runs come first, as many as `base` names. */
function toRuns(datasets: Dataset[], { base }: Query): Runs {
  const count = Math.min(splitMerged(base).length, datasets.length - 1);
  return { before: datasets.slice(0, count), after: datasets.slice(count) };
}

/** Answers a query in this thread. */
export function runQuery<Name extends QueryName>(
  name: Name,
  decoded: Dataset[],
  query: Query,
  parameters: ParametersOf<Name>,
): ResultOf<Name> {
  const definition = definitionOf(name);
  const { needs } = definition;
  if (needs === 'events')
    return definition.run(decoded[0], query, parameters as Record<string, unknown>) as ResultOf<Name>;
  const datasets = decoded.map((each) =>
    interpret(each, { ...query, process: query.process || definition.defaultProcess }),
  );
  const ofOne = needs === 'profile' ? filterProfile(datasets[0], query) : datasets[0];
  const data = needs === 'runs' ? toRuns(datasets, query) : needs === 'pair' ? (datasets as Inputs['pair']) : ofOne;
  return definition.run(data, query, parameters as Record<string, unknown>) as ResultOf<Name>;
}

import { filterProfile } from '../analysis/select/filters/filtered-profile.ts';
import { interpret } from '../analysis/derive/interpret.ts';
import { setLimiter } from '../analysis/support/time-limit.ts';
import type { Query } from '../contract/query.ts';
import type { Dataset } from '../model/dataset.ts';
import { runWithTimeout } from '../platform/time-limit.ts';
import type { QueryDefinition } from './definition.ts';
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
  const data = needs === 'profile' ? filterProfile(datasets[0], query) : needs === 'dataset' ? datasets[0] : datasets;
  return definition.run(data, query, parameters as Record<string, unknown>) as ResultOf<Name>;
}

import * as Type from 'typebox';
import type { Static, TObject, TProperties, TSchema } from 'typebox';
import type { FilteredProfile } from '../analysis/select/filters/filtered-profile.ts';
import type { Runs } from '../analysis/views/compare/runs.ts';
import type { Query } from '../contract/query.ts';
import type { Dataset } from '../model/dataset.ts';

/** What a query can be about, and what its `run` then gets. */
export interface Inputs {
  /** One snapshot under the query's filters. An exported page holds this much. */
  profile: FilteredProfile;
  dataset: Dataset;
  /** One trace with all its events, which takes a second decode. */
  events: Dataset;
  /** The snapshots that `base` and `snapshot` name. */
  pair: [before: Dataset, after: Dataset];
  /** The same, but several that are joined in either stay apart. */
  runs: Runs;
}

/** An HTTP route, `GET /api/NAME`. */
export interface Route<Values, Result> {
  /** The schema of a JSON answer, or the name and type of a download. */
  result: TSchema | ((query: Query, parameters: Values) => { fileName: string; mediaType: string });
  /** What somebody with a share link may see of the answer. */
  visitorsSee: 'everything' | 'nothing' | ((result: Result) => Result);
  /** Parameters that a visitor cannot choose, since even the choice of rows would tell too much. */
  visitorsAsk?: Partial<Values>;
  /** It reads no part of the Query but `snapshot` and `process`. */
  ignoresFilters?: boolean;
  /**
   * The answer can have thousands of rows, so the worker writes its JSON, and other people's requests do not wait for
   * that. It is then sent as it is: visitors must see everything, and it must hold no field that its schema lacks.
   */
  isLarge?: boolean;
}

/** How `dotflame mcp` offers a query to a coding assistant. */
export interface Tool<Result> {
  name: string;
  description: string;
  /** The parts of the Query that it takes. `selected` becomes the argument `method`, or `type` in a heap. */
  takes: readonly (keyof Query)[];
  /** What the link to the page sets beside those. */
  opens?: Partial<Query>;
  /** What the snapshot must have, and how to get one that does. */
  requires?: { has: 'hasRequests' | 'hasHeap' | 'hasStacks'; remedy: string };
  /** The answer, where it is not the whole result. */
  pick?(result: Result): object;
}

/** A question about snapshots. Routes, OpenAPI, commands, MCP tools, the page's client and the exported page are made from these. */
export interface QueryDefinition<
  Name extends string = string,
  Needs extends keyof Inputs = keyof Inputs,
  Parameters extends TProperties = TProperties,
  Result = unknown,
> {
  name: Name;
  description: string;
  needs: Needs;
  /** What it is about where the query names no process, if not the busiest. */
  defaultProcess?: 'all';
  /** What it takes beside the Query. */
  parameters?: Parameters;
  /** Absent for a query that only commands and the server itself ask. */
  route?: Route<Static<TObject<Parameters>>, NoInfer<Result>>;
  tool?: Tool<NoInfer<Result>>;
  /** It takes seconds on large snapshots, so it runs where it delays no click. */
  isSlow?: boolean;
  /** The parameters with which a snapshot's first screen asks it. Those answers are kept for large snapshots. */
  firstScreen?: Static<TObject<Parameters>>[];
  /** Gives a small result, or the chunks of a download. */
  run(data: Inputs[Needs], query: Query, parameters: Static<TObject<Parameters>>): Result;
}

export const defineQuery = <
  const Name extends string,
  const Needs extends keyof Inputs,
  Result,
  Parameters extends TProperties = Record<never, never>,
>(
  definition: QueryDefinition<Name, Needs, Parameters, Result>,
): QueryDefinition<Name, Needs, Parameters, Result> => definition;

export const pageParameters = {
  offset: Type.Integer({ minimum: 0, default: 0 }),
  limit: Type.Integer({ minimum: 0, maximum: 1000, default: 100 }),
};

export const requiresRequests = { has: 'hasRequests', remedy: 'record with dotflame record --requests' } as const;
export const requiresHeap = { has: 'hasHeap', remedy: 'take one with dotflame record --heap' } as const;

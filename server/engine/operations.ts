import { graphOf } from '../analysis/graph.ts';
import { hotspotsOf, type HotspotTable } from '../analysis/hotspots.ts';
import { summaryOf } from '../analysis/summary.ts';
import { threadsOf } from '../analysis/threads.ts';
import { viewOf } from '../analysis/view.ts';
import type { Query } from '../contract/query.ts';
import type { Page } from '../contract/schemas/views.ts';
import { inChunks } from '../export/chunks.ts';
import { rawJson, type RawJsonOptions } from '../export/raw-json.ts';
import type { Profile } from '../profile/profile.ts';

/** What a worker can be asked. Each takes the open profiles first, and gives a small result or a stream of chunks. */
export const operations = {
  summary: ([profile]: Profile[]) => summaryOf(profile),
  threads: ([profile]: Profile[], page: Page) => threadsOf(profile, page),
  graph: ([profile]: Profile[], query: Query) => graphOf(viewOf(profile, query), query),
  hotspots: ([profile]: Profile[], query: Query, table: HotspotTable, page: Page) =>
    hotspotsOf(viewOf(profile, query), query, table, page),
  rawJson: ([profile]: Profile[], path: string, options: RawJsonOptions) => inChunks(rawJson(profile, path, options)),
};

export type OperationName = keyof typeof operations;
export type InputsOf<Name extends OperationName> =
  Parameters<(typeof operations)[Name]> extends [unknown, ...infer Rest] ? Rest : never;

/** A generator stays in the worker, and the asker pulls its chunks one at a time. */
export type ResultOf<Name extends OperationName> =
  ReturnType<(typeof operations)[Name]> extends Generator<infer Chunk>
    ? AsyncGenerator<Chunk>
    : ReturnType<(typeof operations)[Name]>;

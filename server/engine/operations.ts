import { callTreeOf } from '../analysis/call-tree.ts';
import { callersOf, type Side } from '../analysis/callers.ts';
import { changeGraphOf, changeTableOf } from '../analysis/compare/change-views.ts';
import { comparisonOf } from '../analysis/compare/comparison.ts';
import { historySubjectOf, sharesOfMethod } from '../analysis/compare/history.ts';
import type { Identity } from '../analysis/compare/identities.ts';
import { changeOverviewOf } from '../analysis/compare/overview.ts';
import { findingsOf } from '../analysis/findings/findings.ts';
import { graphOf } from '../analysis/graph.ts';
import { hotspotsOf, type HotspotTable } from '../analysis/hotspots.ts';
import { assembliesOf, overviewOf } from '../analysis/overview.ts';
import { runtimeOf } from '../analysis/runtime.ts';
import { summaryOf } from '../analysis/summary.ts';
import { threadsOf } from '../analysis/threads.ts';
import { timelineOf } from '../analysis/timeline.ts';
import { viewOf } from '../analysis/view.ts';
import type { Query } from '../contract/query.ts';
import type { Page } from '../contract/schemas/views.ts';
import { inChunks } from '../export/chunks.ts';
import { rawJson, type RawJsonOptions } from '../export/raw-json.ts';
import { reportOf } from '../export/report.ts';
import type { Profile } from '../profile/profile.ts';
import { exportOperations } from './export-operations.ts';

/** What a worker can be asked. Each takes the open profiles first, and gives a small result or a stream of chunks. */
export const operations = {
  ...exportOperations,
  summary: ([profile]: Profile[]) => summaryOf(profile),
  findings: ([profile]: Profile[]) => ({ findings: findingsOf(profile) }),
  overview: ([profile]: Profile[], query: Query) => overviewOf(profile, query),
  assemblies: ([profile]: Profile[], query: Query) => assembliesOf(profile, query),
  timeline: ([profile]: Profile[], query: Query) => timelineOf(profile, query),
  runtime: ([profile]: Profile[], query: Query) => runtimeOf(profile, query),
  report: ([profile]: Profile[], query: Query) => ({ markdown: reportOf(profile, query) }),
  changeOverview: ([before, after]: Profile[], query: Query) => changeOverviewOf(before, after, query),
  changeGraph: ([before, after]: Profile[], query: Query) => changeGraphOf(comparisonOf(before, after, query), query),
  changeTable: ([before, after]: Profile[], query: Query, page: Page) =>
    changeTableOf(comparisonOf(before, after, query), query, page),
  historySubject: ([profile]: Profile[], query: Query) => historySubjectOf(profile, query),
  methodShares: ([profile]: Profile[], query: Query, identity: Identity) => sharesOfMethod(profile, query, identity),
  graph: ([profile]: Profile[], query: Query) => graphOf(viewOf(profile, query), query),
  tree: ([profile]: Profile[], query: Query) => callTreeOf(viewOf(profile, query), query),
  threads: ([profile]: Profile[], query: Query, page: Page) => threadsOf(profile, query, page),
  callers: ([profile]: Profile[], query: Query, side: Side, page: Page) =>
    callersOf(viewOf(profile, query), query, side, page),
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

import { formatMs } from '../../contract/format.ts';
import { defaultQuery, type Query } from '../../contract/query.ts';
import type { Finding, Runtime } from '../../contract/schemas/insights.ts';
import { timeRows, type Dataset } from '../../model/dataset.ts';
import { timeMetricId } from '../../model/time-metric.ts';
import { buildFilteredProfile, filterProfile, type FilteredProfile } from '../select/filters/filtered-profile.ts';
import { chooseMetric } from '../select/filters/metric.ts';
import { Selection } from '../select/filters/selection.ts';
import { classifyFrames } from '../select/methods/roles.ts';
import { summarizeRuntime } from '../views/overview/runtime.ts';
import { Activity } from '../derive/states/activity.ts';
import { inferActivities } from '../derive/states/infer.ts';
import { Context, holdsUpWork, readStackContexts } from '../derive/states/stack-context.ts';
import { sumOf } from '../support/sums.ts';
import { durationOf } from '../views/threads/duration.ts';
import { findOwners, findResidentThreads, type Owners } from './owners.ts';

/** What every rule may look at. */
export interface Evidence {
  dataset: Dataset;
  /** No filter, but for a benchmark only its measured iterations. */
  query: Query;
  running: FilteredProfile;
  runtime: Runtime;
  /** 0 where the format does not say. */
  durationMs: number;
  /** By row of time: its node, thread and activity, and its weight under `query`. */
  rows: { node: Int32Array; thread: Int32Array; activity: Uint8Array; weight: Float64Array };
  /** The rows in which a thread waited and held up work, in a profile of milliseconds. */
  blockedRows: number[];
  /** By node. */
  contexts: Uint16Array;
  owners: Owners;
  /** By thread. */
  isResident: Uint8Array;
  /** All roles that any frame has, so that a rule can skip a profile without its own. */
  presentRoles: number;
}

export interface Ranked extends Omit<Finding, 'query' | 'advice' | 'isUncertain'> {
  advice?: string;
  isUncertain?: boolean;
  /** Though uncertain, it ranks among the certain ones. */
  keepsRank?: boolean;
  /** Ranks the findings. It is roughly the share of the run that the cause explains. */
  severity: number;
  /** The query that shows it. */
  link: Partial<Query>;
  /** The method that it blames. A vaguer finding about the same one is dropped. */
  subject?: number;
}
export type Rule = (evidence: Evidence) => Ranked | Ranked[] | undefined;

export function gatherEvidence(dataset: Dataset): Evidence {
  const { node, thread, weight: recorded } = timeRows(dataset);
  const measured = (node.length && dataset.measuredMs) || [];
  const query: Query = { ...defaultQuery, measured: measured.length > 0 };
  const timeQuery: Query = { ...query, metric: timeMetricId };
  const selection = new Selection(dataset, { ...timeQuery, state: 'all' });
  const weight = query.measured ? recorded.map((each, row) => each * selection.shareOf(row)) : recorded;
  const activity = inferActivities(dataset);
  const contexts = readStackContexts(dataset, query);
  const blockedRows: number[] = [];
  for (let row = 0; dataset.description.timeUnit === 'milliseconds' && row < node.length; row++)
    if (activity[row] === Activity.waiting && holdsUpWork(contexts[node[row]])) blockedRows.push(row);
  const owners = findOwners(dataset);
  const range: Query['range'] = query.measured ? [measured[0][0], measured[measured.length - 1][1]] : null;
  return {
    dataset,
    query,
    // Where it can, this shares the filtered profile that the page has just asked for.
    running: filterProfile(dataset, chooseMetric(dataset, query) === dataset.metrics[0] ? query : timeQuery),
    runtime: summarizeRuntime(dataset, { ...query, range }),
    durationMs: query.measured ? sumOf(measured, ([start, end]) => end - start) : durationOf(dataset),
    rows: { node, thread, activity, weight },
    blockedRows,
    contexts,
    owners,
    isResident: findResidentThreads(dataset, owners),
    presentRoles: classifyFrames(dataset).reduce((all, roles) => all | roles, 0),
  };
}

export const filterWith = ({ dataset, query }: Evidence, changes: Partial<Query>): FilteredProfile =>
  buildFilteredProfile(dataset, { ...query, ...changes });

/** Whether a row lies in a request, work item or handler, and not in a loop that keeps its thread. */
export const servesWork = ({ rows, contexts, isResident }: Evidence, row: number): boolean =>
  (contexts[rows.node[row]] & Context.inWork) !== 0 && !isResident[rows.thread[row]];

/** A wait's share of itself and all work together; undefined when it is too short to matter. */
export function weighWait({ running, durationMs }: Evidence, waitMs: number): number | undefined {
  const share = waitMs / (waitMs + running.inclusive[0]);
  return waitMs >= Math.max(20, durationMs / 5) && share >= 0.2 ? share : undefined;
}

export const comparedWithWork = ({ running }: Evidence): string =>
  running.inclusive[0] > 0 ? `, against ${formatMs(running.inclusive[0])} of running time in all` : '';

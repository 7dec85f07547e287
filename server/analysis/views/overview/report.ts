import { withoutFolders } from '../../../contract/export-formats.ts';
import { filterCaveats, type ThreadState } from '../../../contract/filters.ts';
import { plural } from '../../../contract/format.ts';
import { isOfHeap, measureLabel } from '../../../contract/metric-labels.ts';
import { defaultQuery, drillDownNames, pickQuery, type Query } from '../../../contract/query.ts';
import { describeRecording } from '../../../contract/recording-facts.ts';
import type { MethodAmounts } from '../../../contract/schemas/basics.ts';
import type { Report } from '../../../contract/schemas/report.ts';
import { totalOfStates } from '../../../contract/states.ts';
import { findMetric, type Dataset } from '../../../model/dataset.ts';
import { allProcesses } from '../../../model/processes.ts';
import { timeMetricId } from '../../../model/time-metric.ts';
import { awaitMetric } from '../../derive/awaits/follow-awaits.ts';
import {
  buildFilteredProfile,
  filterPhrases,
  filterProfile,
  type FilteredProfile,
} from '../../select/filters/filtered-profile.ts';
import { listTypes } from '../heap/types.ts';
import { buildRouteDetails } from '../requests/route-details.ts';
import { listRoutes } from '../requests/route-table.ts';
import { stateTotals } from '../../derive/states/totals.ts';
import { rankByUserCode } from '../tables/by-user-code.ts';
import { buildHotspots, type HotspotTable } from '../tables/hotspots.ts';
import { drillDown, drillDownNotices, drillDownPhrases, shownBranch } from '../../select/tree/drill-down.ts';
import { findHotPaths } from './hot-paths.ts';
import { describeVitals, summarizeRuntime } from './runtime.ts';
import { summarize } from './summary.ts';

const limits = { warnings: 8, hotspots: 10, others: 5, routes: 12, calls: 3, messagesOfType: 2 };

function listHotspots(profile: FilteredProfile, query: Query, table: HotspotTable, limit: number): MethodAmounts {
  const whole: Query = { ...defaultQuery, ...pickQuery(query, [...drillDownNames, 'group']) };
  const { rows, scopeTotal } = buildHotspots(profile, whole, table, { offset: 0, limit });
  return {
    total: scopeTotal,
    rows: rows.filter((row) => row[table] > 0).map((row) => ({ method: row.method, value: row[table] })),
  };
}

function summarizeRequests(dataset: Dataset, query: Query): Report['requests'] {
  const { missing, unattributed, ...list } = listRoutes(
    dataset,
    { ...defaultQuery, range: query.range },
    { offset: 0, limit: limits.routes },
  );
  const chosen = query.request ? buildRouteDetails(dataset, query, { offset: 0, limit: 0 }).route : undefined;
  const routes = (chosen ? [chosen] : list.routes).map((route) => ({
    ...route,
    calls: route.calls.slice(0, limits.calls),
  }));
  return { routes, routeCount: chosen ? 1 : list.routeCount, missing, unattributed };
}

function summarizeHeap(dataset: Dataset, query: Query): Report['heap'] {
  const page = { offset: 0, limit: limits.hotspots };
  const { bytes, objects, unreachableBytes, types } = listTypes(dataset, undefined, query, page);
  return { bytes, objects, unreachableBytes, types };
}

/** What a reader of the page that the report was made from would miss in it. */
function describeOmissions({ processChoice }: Dataset, query: Query): string[] {
  const ofTables = (['exclusive', 'inclusive'] as const)
    .filter((table) => query[`${table}Filter`])
    .map((table) => `The ${table} table's filter, "${query[`${table}Filter`]}", does not apply to this report.`);
  return processChoice?.chosen === allProcesses
    ? [
        ...ofTables,
        'Each process has its own collections and counters, so they are left out: choose one with --process.',
      ]
    : ofTables;
}

/** A brief whose length does not depend on the dataset's size. It holds no command line and no folder. */
export function buildReport(dataset: Dataset, query: Query): Omit<Report, 'findings' | 'ledger'> {
  const summary = summarize(dataset);
  const profile = filterProfile(dataset, query);
  const drilled = drillDown(profile, query);
  const top = shownBranch(drilled);
  const states = stateTotals(dataset, query);
  const { gc, memory, processor, exceptionMessages } = summarizeRuntime(dataset, query);
  const under = (changes: Partial<Query>): FilteredProfile =>
    buildFilteredProfile(dataset, { ...query, types: false, ...changes });
  const rank = (changes: Partial<Query>): MethodAmounts => rankByUserCode(under(changes), limits.others);
  const has = (metric: string): boolean => !!findMetric(dataset, metric);
  const hasStates = dataset.metrics[0].info.hasStates && totalOfStates(states) > 0;
  const inState = (state: ThreadState): MethodAmounts | undefined =>
    hasStates && states[state] > 0 && !(profile.metric.hasStates && query.state === state)
      ? rank({ metric: timeMetricId, state })
      : undefined;
  const warnings = [
    ...filterCaveats(query),
    ...describeOmissions(dataset, query),
    ...[...drillDownNotices(profile, drilled), ...summary.warnings].map(({ message }) => message),
  ];
  if (warnings.length > limits.warnings)
    warnings.push(`Not shown: ${plural(warnings.splice(limits.warnings - 1).length, 'other warning')}.`);

  return {
    snapshot: withoutFolders(query.snapshot),
    recording: describeRecording(summary),
    states: hasStates ? states : undefined,
    stateSource: summary.stateSource,
    sampler: summary.description.sampler,
    mark: summary.description.mark,
    measure: measureLabel(profile.metric, query.state),
    unit: profile.metric.unit,
    timeUnit: dataset.description.timeUnit,
    total: top.inclusive,
    group: query.group,
    filters: filterPhrases(profile, query),
    drillDown: drillDownPhrases(profile, drilled, query).at(0),
    warnings,
    exclusive: listHotspots(profile, query, 'exclusive', limits.hotspots),
    inclusive: listHotspots(profile, query, 'inclusive', limits.hotspots),
    ownCode: rankByUserCode(profile, limits.hotspots, { onlyUserCode: true, scope: top.scope() }),
    hotPaths:
      query.direction === 'top-down' ? findHotPaths(profile, top) : drilled.trail.length ? [] : findHotPaths(profile),
    requests: summary.hasRequests ? summarizeRequests(dataset, query) : undefined,
    heap: dataset.heap && summarizeHeap(dataset, query),
    measuresHeap: isOfHeap(profile.metric) || undefined,
    isPartOfRun: dataset.description.timeLabel ? true : undefined,
    awaiting: has(awaitMetric.id) && profile.metric !== awaitMetric ? rank({ metric: awaitMetric.id }) : undefined,
    blocked: inState('blocked'),
    unknown: inState('unknown'),
    allocations: has('allocations')
      ? {
          byMethod: rank({ metric: 'allocations' }),
          byType: listHotspots(
            under({ metric: 'allocations', types: true }),
            { ...query, path: [], group: 'method' },
            'exclusive',
            limits.others,
          ),
        }
      : undefined,
    exceptions: has('exceptions')
      ? {
          byMethod: rank({ metric: 'exceptions' }),
          rethrows: has('rethrows') ? under({ metric: 'rethrows' }).inclusive[0] : 0,
          messages: exceptionMessages
            ?.filter(({ type }, index, all) => type !== all[index - limits.messagesOfType]?.type)
            .slice(0, limits.others),
        }
      : undefined,
    gc: gc.count ? gc : undefined,
    memory: memory?.last,
    processor,
    vitals: dataset.description.payloadType === 'counters' ? describeVitals(dataset, query) : undefined,
  };
}

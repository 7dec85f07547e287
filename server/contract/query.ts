import { DotflameError } from './errors.ts';
import { filters, stackFilters, type FilterName } from './filters.ts';
import { choice, flag, list, steps, text, type Field } from './query-fields.ts';

/** A column, or a column after a minus sign for descending order. */
export type Sort<Column extends string> = Column | `-${Column}`;

const sorts = <const Column extends string>(...columns: Column[]): Sort<Column>[] =>
  columns.flatMap((column) => [column, `-${column}` as const]);

export function splitSort<Column extends string>(sort: Sort<Column>): { column: Column; descending: boolean } {
  return { column: sort.replace(/^-/, '') as Column, descending: sort.startsWith('-') };
}

export type HotspotColumn = 'name' | 'module' | 'inclusive' | 'exclusive' | 'count';
/** `size` is the change without its sign. */
export type ChangeColumn = 'name' | 'before' | 'after' | 'change' | 'ratio' | 'size' | 'objects';
export type ListColumn = 'name' | 'program' | 'duration' | 'format' | 'size' | 'date' | 'state';
export type RouteColumn = 'name' | 'count' | 'errors' | 'p50' | 'p95' | 'p99' | 'max' | 'total';
const hotspotSorts = sorts<HotspotColumn>('name', 'module', 'inclusive', 'exclusive', 'count');

/** Stands for the first metric that a snapshot has. */
export const defaultMetric = 'auto';

/** The ids of .NET's usual metrics. A snapshot may have others, but only for these is its lacking one no mistake. */
export const usualMetrics = [
  'time',
  'cpu',
  'runqueue',
  'allocations',
  'contention',
  'wait',
  'exceptions',
  'rethrows',
  'await',
  'latency',
  'retained',
  'paths',
];

/** Every part of a query, under the name that it has in a URL. Shared links depend on these names. */
export const queryFields = {
  snapshot: text('The snapshot, as a path inside the folder'),
  version: text('The version of the snapshot that the link was made for'),
  pid: text('Without a snapshot: the running process whose counters the page shows'),
  target: text('Without a snapshot: the other machine on which that process runs'),
  base: text('Compare with this earlier snapshot. Several runs of a side are joined by |'),
  baseVersion: text('The version of the base that the link was made for'),
  baseRequest: text('The requests of the base to compare with, where they differ from `request`'),
  scale: choice(
    "Compare absolute values or shares of each side's total; auto is per request or operation where both sides have them",
    ['auto', 'absolute', 'shares', 'per-request'],
  ),
  showNoise: flag('The comparison table also has the rows whose change is within the noise'),
  inferred: flag(
    "Tell running from waiting without the snapshot's clocks, as a comparison with one that has none does",
  ),
  only: choice('Which rows of the comparison', ['all', 'new', 'vanished']),
  compared: choice('Which value of a method the comparison table shows', ['exclusive', 'inclusive']),
  changeSort: choice(
    'The order of the comparison table',
    sorts<ChangeColumn>('name', 'before', 'after', 'change', 'ratio', 'size', 'objects'),
    '-size',
  ),
  changeFilter: text('Only rows of the comparison table that contain this text'),
  view: text('The open tab, such as flame, tree, callers, threads, runtime, history or why', 'tab', 'flame'),
  metric: text(
    `What is measured, such as ${usualMetrics.join(', ')}; auto is the first that the snapshot has`,
    'metric',
    defaultMetric,
  ),
  ...filters,
  direction: choice('Whether trees start at the entry points or at the methods that do the work', [
    'top-down',
    'bottom-up',
  ]),
  group: choice('What a row of the hotspot tables is', ['method', 'type', 'namespace', 'assembly']),
  expand: list('Rows of the call tree: ID is open, *ID is open along its hot path, -ID is closed'),
  lane: list('The ids of the threads whose stacks the timeline shows'),
  path: steps('The drill-down path: method keys joined by dots'),
  search: text('Highlight methods whose name or assembly contains this text'),
  regex: flag("Search and the tables' filters are regular expressions"),
  selected: text('The key of the selected method'),
  inclusiveSort: choice('The order of the inclusive table', hotspotSorts, '-inclusive'),
  exclusiveSort: choice('The order of the exclusive table', hotspotSorts, '-exclusive'),
  showInternals: flag('The inclusive table also has the framework methods that only the framework calls'),
  inclusiveFilter: text('Only rows of the inclusive table that contain this text'),
  exclusiveFilter: text('Only rows of the exclusive table that contain this text'),
  routeSort: choice(
    'The order of the routes',
    sorts<RouteColumn>('name', 'count', 'errors', 'p50', 'p95', 'p99', 'max', 'total'),
    '-total',
  ),
  routeFilter: text('Only routes that contain this text'),
  eventProvider: text('Only events of this provider'),
  eventName: text('Only events of this name'),
  eventFilter: text('Only events whose provider, name or payload contains this text'),
  event: text('The number of the selected event, counted from 1 in time order'),
  object: text('In a dump: the address of the open object'),
  listSort: choice(
    'The order of the list of snapshots',
    sorts<ListColumn>('name', 'program', 'duration', 'format', 'size', 'date', 'state'),
    '-date',
  ),
};

export type Query = { [Name in keyof typeof queryFields]: (typeof queryFields)[Name]['fallback'] };

const fields = Object.entries(queryFields) as [keyof Query, Field<unknown>][];

export const defaultQuery = Object.fromEntries(fields.map(([name, field]) => [name, field.fallback])) as Query;

/** Undoes what the defaults leave out or fold. */
export const unfiltered: Partial<Query> = { state: 'all', showPlumbing: true, showGcPolls: true, showNative: true };

/** Reads a query string. A bad value throws, unless `onProblem` takes it and lets the default stand. */
export function parseQuery(parameters: URLSearchParams, onProblem?: (message: string) => void): Query {
  const query: Record<string, unknown> = { ...defaultQuery };
  for (const [name, field] of fields) {
    const texts = parameters.getAll(name).filter(Boolean);
    try {
      if (texts.length) query[name] = field.read(texts, name);
    } catch (error) {
      if (!onProblem || !(error instanceof DotflameError)) throw error;
      onProblem(error.message);
    }
  }
  return query as Query;
}

/** The shortest query string; equal queries give equal strings. */
export function formatQuery(query: Partial<Query>): string {
  const parameters = new URLSearchParams();
  for (const [name, field] of fields) {
    const value = query[name];
    if (value === undefined || value === field.fallback) continue;
    if (typeof value === 'object' && JSON.stringify(value) === JSON.stringify(field.fallback)) continue;
    for (const written of field.write(value)) parameters.append(name, written);
  }
  return parameters.toString().replaceAll('%2F', '/');
}

export const keyOfQuery = (query: Query, names: readonly (keyof Query)[]): string =>
  formatQuery(pickQuery(query, names));

/** The query with only the named parts, so that a result is not asked for again when another part changes. */
export function pickQuery(query: Query, names: readonly (keyof Query)[]): Partial<Query> {
  return Object.fromEntries(names.map((name) => [name, query[name]]));
}

export const stackFilterNames = Object.keys(stackFilters) as (keyof typeof stackFilters)[];

/** All that a filtered profile depends on. */
export const filterNames = ['snapshot', 'metric', ...(Object.keys(filters) as FilterName[])] as const;

/** Those, and the parts that say which piece of the tree is shown. */
export const drillDownNames = [...filterNames, 'direction', 'path'] as const;

export const comparisonNames = [...drillDownNames, 'base', 'baseRequest', 'scale'] as const;

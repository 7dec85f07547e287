import { formatMs, plural } from './format.ts';
import { parseRequestKey } from './request-keys.ts';
import { choice, flag, interval, list, text, type Field } from './query-fields.ts';

export const threadStates = ['running', 'blocked', 'idle', 'unknown', 'preempted'] as const;
export type ThreadState = (typeof threadStates)[number];

/** Gives the label of the method that a key or name in the query stands for. */
export type MethodLabeller = (keyOrName: string) => string;

/** One phrase about a filter that is on, and the filter's value once that part is taken away. */
export interface Phrase<Value> {
  text: string;
  without: Value;
}

/** A filter's URL parameter, which is also its flag, and its words. What it does is in analysis/select/filters/. */
export interface Filter<Value> extends Field<Value> {
  /** For chips and the headings of exports. Absent where the heading already says it, as in "Blocked time". */
  describe?(value: Value, labelOf: MethodLabeller): Phrase<Value>[];
  /** The label of an on-or-off filter's checkbox. */
  switchLabel?: string;
  /** What it does to the numbers that its name does not say. It is shown wherever they are. */
  caveat?: string;
  /** Its value is one or more methods, each a key or a name. */
  namesMethods?: boolean;
}

const withPhrase = <Value>(
  field: Field<Value>,
  textOf: (value: NonNullable<Value>, labelOf: MethodLabeller) => string,
): Filter<Value> => ({
  ...field,
  describe: (value, labelOf) => [{ text: textOf(value as NonNullable<Value>, labelOf), without: field.fallback }],
});

const withPhrasePerItem = (
  field: Field<string[]>,
  textOf: (item: string, labelOf: MethodLabeller) => string,
): Filter<string[]> => ({
  ...field,
  describe: (items, labelOf) =>
    items.map((item) => ({ text: textOf(item, labelOf), without: items.filter((each) => each !== item) })),
});

const toggle = (switchLabel: string, description: string): Filter<boolean> => ({
  ...withPhrase(flag(description), () => switchLabel),
  switchLabel,
});

export function describeRequests(key: string): string {
  const { route, cohort, startMs } = parseRequestKey(key);
  if (startMs) return `Request: ${route} at ${formatMs(Number(startMs))}`;
  return cohort ? `The ${cohort} requests of ${route}` : `Route: ${route}`;
}

/** These choose the samples that count. */
export const sampleFilters = {
  state: choice('Which thread time counts', [...threadStates, 'all']),
  process: withPhrase(
    text('Which of several processes: a name, an id or all; by default the busiest .NET process', 'name|pid'),
    (process) => (process === 'all' ? 'All processes' : `Process ${process}`),
  ),
  thread: withPhrase(list('Only these thread ids', 'id'), (ids) =>
    ids.length > 3 ? plural(ids.length, 'thread') : `Thread ${ids.join(', ')}`,
  ),
  range: withPhrase(
    interval('Only this time range, as START-END in milliseconds'),
    ([startMs, endMs]) => `${formatMs(startMs)} to ${formatMs(endMs)}`,
  ),
  request: withPhrase(
    text('Only this route, as in "GET /orders/{id}"; add @slowest, @typical or the @ of one request', 'route'),
    describeRequests,
  ),
  tag: withPhrasePerItem(
    list("Only a pprof file's samples with this label; of several values of one key, any will do", 'key=value'),
    (tag) => `Label: ${tag}`,
  ),
  measured: toggle('Measured iterations only', "Only BenchmarkDotNet's measured iterations"),
};

/** These change how stacks look. */
export const stackFilters = {
  focus: {
    ...withPhrase(
      text('Only stacks through this method, which becomes their root; a key or a name', 'method'),
      (method, labelOf) => `Focus: ${labelOf(method)}`,
    ),
    namesMethods: true,
  },
  hide: {
    ...withPhrasePerItem(
      list('Take this method out of every stack, and give its own time to its caller; a key or a name', 'method'),
      (method, labelOf) => `Hidden: ${labelOf(method)}`,
    ),
    namesMethods: true,
  },
  fold: withPhrasePerItem(
    list('Show only the frame by which a call enters this assembly', 'assembly'),
    (assembly) => `Folded: ${assembly}`,
  ),
  justMyCode: toggle('Just my code', "Show only the user's code, with the time of the framework code that it calls"),
  collapseRecursion: {
    ...toggle('Collapse recursion', 'Merge a recursive call into the outermost one'),
    caveat: 'Collapsing recursion also takes out the frames between the recursive calls, so their totals are smaller.',
  },
  mine: withPhrasePerItem(
    list("Count this assembly, and those that extend its name, as the user's code", 'assembly'),
    (assembly) => `My code: ${assembly}`,
  ),
  notMine: withPhrasePerItem(
    list('Count this assembly, and those that extend its name, as framework code', 'assembly'),
    (assembly) => `Not my code: ${assembly}`,
  ),
  showPlumbing: toggle('Show async and thread-pool plumbing', 'Do not fold async and thread-pool plumbing'),
  showGcPolls: toggle(
    'Show GC poll stubs',
    "Do not fold GC polls, or the copy helpers that collect the runtime's samples",
  ),
  showNative: toggle('Show native functions', 'Do not fold the functions of a native library into one frame'),
  types: flag('End each allocation or exception stack with the type of the object'),
};

export const filters = { ...sampleFilters, ...stackFilters };
export type FilterName = keyof typeof filters;
export type FilterValues = { [Name in FilterName]: (typeof filters)[Name]['fallback'] };

export const filterEntries = Object.entries(filters) as [FilterName, Filter<unknown>][];

const isOn = (filter: Filter<unknown>, value: unknown): boolean =>
  JSON.stringify(value) !== JSON.stringify(filter.fallback);

export interface ActiveFilter {
  name: FilterName;
  text: string;
  /** The change of the query that takes it away. */
  removal: Partial<FilterValues>;
}

/** The filters that are on, in words. */
export function describeFilters(query: FilterValues, labelOf: MethodLabeller): ActiveFilter[] {
  return filterEntries.flatMap(([name, filter]) =>
    (isOn(filter, query[name]) ? (filter.describe?.(query[name], labelOf) ?? []) : []).map(({ text, without }) => ({
      name,
      text,
      removal: { [name]: without },
    })),
  );
}

export const filterCaveats = (query: FilterValues): string[] =>
  filterEntries.flatMap(([name, filter]) => (filter.caveat && isOn(filter, query[name]) ? [filter.caveat] : []));

/** The keys and names of methods that the filters hold. */
export const methodsInFilters = (query: FilterValues): string[] =>
  filterEntries
    .flatMap(([name, { namesMethods }]) => (namesMethods ? ([query[name]].flat() as string[]) : []))
    .filter(Boolean);

/** The same filters about other methods, such as their counterparts in another snapshot. */
export function withMethodsReplaced<Values extends FilterValues>(
  query: Values,
  replace: (method: string) => string,
): Values {
  const replaced = filterEntries
    .filter(([name, filter]) => filter.namesMethods && isOn(filter, query[name]))
    .map(([name]) => {
      const value = query[name] as string | string[];
      return [name, Array.isArray(value) ? value.map(replace) : replace(value)];
    });
  return { ...query, ...Object.fromEntries(replaced) };
}

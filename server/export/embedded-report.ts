import { warningsOf } from '../analysis/trust.ts';
import { viewOf, type View } from '../analysis/view.ts';
import { withoutFolders } from '../contract/export-formats.ts';
import { formatMs } from '../contract/format.ts';
import { pickQuery, type Query } from '../contract/query.ts';
import type { Profile } from '../profile/profile.ts';
import { packView, type PortableView } from './portable-view.ts';

/** All the data of an HTML export. */
export interface EmbeddedReport {
  view: PortableView;
  /** What the file opens on. */
  query: Partial<Query>;
  /** In words, since they are already applied and cannot be changed. */
  filters: string[];
  warnings: string[];
}

const openingNames = [
  'state',
  'types',
  'direction',
  'group',
  'path',
  'search',
  'selected',
  'inclusiveSort',
  'exclusiveSort',
  'inclusiveFilter',
  'exclusiveFilter',
] as const;

function describeFilters({ methods }: View, query: Query): string[] {
  const labelOf = (keyOrName: string): string =>
    methods.find(keyOrName) < 0 ? keyOrName : methods.labelOf(methods.find(keyOrName));
  return [
    query.thread.length > 0 && `Threads ${query.thread.join(', ')}`,
    query.range && `From ${formatMs(query.range[0])} to ${formatMs(query.range[1])}`,
    query.measured && 'Measured iterations',
    query.focus && `Focused on ${labelOf(query.focus)}`,
    ...query.hide.map((method) => `Without ${labelOf(method)}`),
    ...query.fold.map((assembly) => `${assembly} folded`),
    query.collapseRecursion && 'Recursion collapsed',
    query.justMyCode && 'Just my code',
  ].filter((text): text is string => Boolean(text));
}

export function embeddedReportOf(profile: Profile, query: Query): EmbeddedReport {
  const view = viewOf(profile, query);
  return {
    view: packView(view, query),
    query: { ...pickQuery(query, openingNames), snapshot: withoutFolders(query.snapshot) },
    filters: describeFilters(view, query),
    warnings: warningsOf(profile).map(({ message }) => message),
  };
}

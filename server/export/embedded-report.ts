import { filterPhrases, filterProfile } from '../analysis/select/filters/filtered-profile.ts';
import { collectWarnings } from '../analysis/views/overview/warnings.ts';
import { withoutFolders } from '../contract/export-formats.ts';
import { filterCaveats } from '../contract/filters.ts';
import { pickQuery, type Query } from '../contract/query.ts';
import type { Dataset } from '../model/dataset.ts';
import { packProfile, type PortableProfile } from './portable-profile.ts';

/** All the data of an HTML export. */
export interface EmbeddedReport {
  profile: PortableProfile;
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
  'regex',
  'selected',
  'inclusiveSort',
  'exclusiveSort',
  'inclusiveFilter',
  'exclusiveFilter',
] as const;

export function buildEmbeddedReport(dataset: Dataset, query: Query): EmbeddedReport {
  const profile = filterProfile(dataset, query);
  return {
    profile: packProfile(profile, query),
    query: { ...pickQuery(query, openingNames), snapshot: withoutFolders(query.snapshot) },
    filters: filterPhrases(profile, query),
    warnings: [...filterCaveats(query), ...collectWarnings(dataset).map(({ message }) => message)],
  };
}

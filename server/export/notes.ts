import { filterProfile } from '../analysis/filters/filtered-profile.ts';
import { stateTotals } from '../analysis/overview/overview.ts';
import type { ExportFormat } from '../contract/export-formats.ts';
import { formatShare, shareOf } from '../contract/format.ts';
import type { Query } from '../contract/query.ts';
import type { Dataset } from '../model/dataset.ts';
import { layoutNote } from './chromium.ts';
import { ShownStacks } from './shown-stacks.ts';

function waitingNote(dataset: Dataset, query: Query): string | undefined {
  const { running, blocked, idle } = stateTotals(dataset, query);
  if (blocked + idle === 0) return undefined;
  const share = formatShare(shareOf(blocked + idle, running + blocked + idle));
  return `Waiting (${share} of thread time) is left out: add --state all to keep it, or --raw to also fold nothing.`;
}

/** What somebody who exports from a terminal could otherwise misread. */
export function collectExportNotes(
  dataset: Dataset,
  query: Query,
  format: ExportFormat,
  isStateDefault: boolean,
): string[] {
  const { metric, inclusive } = filterProfile(dataset, query);
  return [
    isStateDefault && metric.hasStates && waitingNote(dataset, query),
    inclusive[0] === 0 && 'The export is empty: no samples were recorded, or none pass the filters.',
    format === 'chromium' && layoutNote(new ShownStacks(dataset, query)),
    format === 'collapsed' && metric.unit === 'milliseconds' && 'The counts are microseconds.',
  ].filter((note): note is string => !!note);
}

import { hasMeasuredStates } from '../analysis/derive/clocks/apply-clocks.ts';
import { filterProfile } from '../analysis/select/filters/filtered-profile.ts';
import { stateTotals } from '../analysis/derive/states/totals.ts';
import type { ExportFormat } from '../contract/export-formats.ts';
import { filterCaveats } from '../contract/filters.ts';
import { formatShare, shareOf } from '../contract/format.ts';
import type { Query } from '../contract/query.ts';
import { totalOfStates } from '../contract/states.ts';
import type { Dataset } from '../model/dataset.ts';
import { layoutNote } from './chromium.ts';
import { ShownStacks } from './shown-stacks.ts';

function waitingNote(dataset: Dataset, query: Query): string | undefined {
  const states = stateTotals(dataset, query);
  const share = shareOf(totalOfStates(states) - states.running, totalOfStates(states));
  if (share === 0) return undefined;
  return `Waiting${states.unknown ? ' and unknown time' : ''} (${formatShare(share)} of thread time) is left out: add --state all to keep it, or --raw to also fold nothing.`;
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
    metric.hasStates &&
      query.state === 'all' &&
      hasMeasuredStates(dataset) &&
      format === 'pprof' &&
      'This format cannot hold the measured thread states: to keep them apart, export one --state at a time.',
    ...filterCaveats(query),
    inclusive[0] === 0 && 'The export is empty: no samples were recorded, or none pass the filters.',
    format === 'chromium' && layoutNote(new ShownStacks(dataset, query)),
    format === 'collapsed' && metric.unit === 'milliseconds' && 'The counts are microseconds.',
  ].filter((note): note is string => !!note);
}

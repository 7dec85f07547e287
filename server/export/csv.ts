import { stringify, type Options } from 'csv-stringify/sync';
import type { FilteredProfile } from '../analysis/select/filters/filtered-profile.ts';
import { buildHotspots } from '../analysis/views/tables/hotspots.ts';
import { shareOf } from '../contract/format.ts';
import type { Query } from '../contract/query.ts';
import { withoutNoise } from './numbers.ts';

export const csvDialect: Options = { record_delimiter: 'windows', quoted_string: true, escape_formulas: true };
const rowsInBatch = 1000;

/** Every row of the exclusive table. Percentages are of the drill-down's total. */
export function* csv(profile: FilteredProfile, query: Query): Generator<string> {
  const everyRow = { offset: 0, limit: profile.methods.count };
  const { rows, unit, counts, scopeTotal } = buildHotspots(profile, query, 'exclusive', everyRow);
  const countColumn = counts === 'none' ? [] : [counts === 'calls' ? counts : `exclusive_${counts}`];
  const amountColumns = [`exclusive_${unit}`, `inclusive_${unit}`, 'exclusive_percent', 'inclusive_percent'];
  yield stringify([['name', 'assembly', ...amountColumns, ...countColumn, 'recorded_name', 'signature']], csvDialect);

  for (let first = 0; first < rows.length; first += rowsInBatch) {
    const records = rows.slice(first, first + rowsInBatch).map(({ method, exclusive, inclusive, count }) => {
      const percentages = [exclusive, inclusive].map((value) => 100 * shareOf(value, scopeTotal));
      const numbers = [exclusive, inclusive, ...percentages, ...(countColumn.length ? [count] : [])];
      return [method.displayName, method.module, ...numbers.map(withoutNoise), method.name, method.signature];
    });
    yield stringify(records, csvDialect);
  }
}

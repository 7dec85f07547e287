import { describeBuild, recordedAtMs } from '../../server/contract/builds.ts';
import { formatMs } from '../../server/contract/format.ts';
import { splitSort, type ListColumn, type Query } from '../../server/contract/query.ts';
import type { SnapshotRow } from '../../server/contract/schemas/library.ts';

export const stateLabels = {
  new: 'Not opened yet',
  writing: 'Being written',
  decoding: 'Decoding',
  ready: 'Ready',
  failed: 'Failed',
  unsupported: 'Cannot be opened',
};

const programOf = (row: SnapshotRow): string => `${row.program ?? ''} ${describeBuild(row)}`;

export const durationOf = ({ durationMs }: SnapshotRow): string => (durationMs ? formatMs(durationMs) : '');

export const findingOf = ({ finding }: SnapshotRow): string =>
  finding ? `${finding.isUncertain ? 'Uncertain: ' : ''}${finding.title}` : '';

/** The rows that hold every word, in any order and any column. */
export function searchRows(rows: SnapshotRow[], search: string): SnapshotRow[] {
  const words = search.normalize().toLowerCase().match(/\S+/g);
  if (!words) return rows;
  return rows.filter((row) => {
    const texts = [row.path, row.format, programOf(row), durationOf(row), findingOf(row), stateLabels[row.state]];
    const text = texts.join(' ').normalize().toLowerCase();
    return words.every((word) => text.includes(word));
  });
}

const byText = new Intl.Collator(undefined, { numeric: true }).compare;
const orders: Record<ListColumn, (a: SnapshotRow, b: SnapshotRow) => number> = {
  name: (a, b) => byText(a.path, b.path),
  program: (a, b) => byText(programOf(a), programOf(b)),
  duration: (a, b) => (a.durationMs ?? 0) - (b.durationMs ?? 0),
  format: (a, b) => byText(a.format, b.format),
  size: (a, b) => a.sizeBytes - b.sizeBytes,
  date: (a, b) => recordedAtMs(a) - recordedAtMs(b),
  state: (a, b) => byText(stateLabels[a.state], stateLabels[b.state]),
};

export function sortRows(rows: SnapshotRow[], sort: Query['listSort']): SnapshotRow[] {
  const { column, descending } = splitSort<ListColumn>(sort);
  return rows.toSorted((a, b) => (descending ? -1 : 1) * orders[column](a, b) || orders.name(a, b));
}

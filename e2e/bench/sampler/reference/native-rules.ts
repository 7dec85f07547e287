import { execaSync } from 'execa';
import { rangeAt, type Range } from './ranges.ts';
import type { Rule } from './rule.ts';

/** Its rows as readelf prints them, under their heading. */
interface Table extends Range {
  rows: string;
}

const tablesOfFile = new Map<string, Table[]>();

function readTables(file: string): Table[] {
  const flags = ['--debug-dump=no-follow-links', '--debug-dump=frames-interp'];
  const { stdout } = execaSync('readelf', [...flags, file], { maxBuffer: 1e9 });
  const commonRows = new Map<string, string>();
  const tables: Table[] = [];
  for (const entry of stdout.split(/\n\n+/)) {
    const [title] = entry.split('\n', 1);
    const rows = entry.slice(title.length + 1).trim();
    if (title.includes(' CIE ')) commonRows.set(title.slice(0, 8), rows);
    const [, common, start, end] = / FDE cie=(\w+) pc=(\w+)\.\.(\w+)/.exec(title) ?? [];
    if (common)
      tables.push({ start: parseInt(start, 16), end: parseInt(end, 16), rows: rows || (commonRows.get(common) ?? '') });
  }
  return tables.sort((a, b) => a.start - b.start);
}

/** From the file's .eh_frame, as binutils reads it. There is none where a DWARF expression would have to be run. */
export function nativeRule(file: string, address: number): Rule | 'outermost' | undefined {
  const tables = tablesOfFile.get(file) ?? readTables(file);
  tablesOfFile.set(file, tables);
  const table = rangeAt(tables, address);
  if (!table) return undefined;
  // A value that is kept in a register reads `r9 (r9)`.
  const [heading, ...rows] = table.rows.split('\n').map((line) => line.trim().split(/ +(?![ (])/));
  const row = rows.findLast(([start]) => parseInt(start, 16) <= address) ?? [];
  const [frame, bp, returnAddress] = ['CFA', 'rbp', 'ra'].map((column) => row[heading.indexOf(column)] ?? '');
  if (returnAddress === 'u') return 'outermost';
  const [, base, offset] = /^r(sp|bp)\+(\d+)$/.exec(frame) ?? [];
  if (!base || returnAddress !== 'c-8') return undefined;
  return {
    base: base as Rule['base'],
    offset: Number(offset),
    savedBp: bp.startsWith('c-') ? Number(bp.slice(2)) : undefined,
  };
}

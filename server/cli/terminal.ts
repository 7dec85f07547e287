import { readFileSync } from 'node:fs';
import { isatty } from 'node:tty';

/** Names come from files, and a control character in one could drive the terminal. */
export const printable = (text: string): string => text.replace(/\p{Cc}/gu, '\uFFFD');

/** A line on stderr that rewrites itself. It stays silent when nobody is watching. */
export function showStatus(text: string): void {
  if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${printable(text)}`);
}

/** Every column but the last is aligned to the right. */
export function alignColumns(rows: string[][]): string {
  const widths = rows[0].map((_, column) => rows.reduce((widest, row) => Math.max(widest, row[column].length), 0));
  return rows
    .map((row) =>
      printable(row.map((cell, column) => (column < row.length - 1 ? cell.padStart(widths[column]) : cell)).join('  ')),
    )
    .join('\n');
}

/** A job in the background is stopped when it reads the terminal. Only Linux tells whether this is one. */
export function isInBackground(): boolean {
  if (process.platform !== 'linux' || !isatty(0)) return false;
  const stat = readFileSync('/proc/self/stat', 'utf8');
  const [, , group, , , foregroundGroup] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return foregroundGroup !== '-1' && group !== foregroundGroup;
}

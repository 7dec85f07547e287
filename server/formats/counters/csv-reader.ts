import { parse, type Options } from 'csv-parse/sync';
import type { Problem } from '../../contract/schemas/basics.ts';
import type { Dataset } from '../../model/dataset.ts';
import { limits } from '../../model/limits.ts';
import { forEachLine } from '../text/lines.ts';
import { SkippedLines } from '../text/skipped-lines.ts';
import { decodeName, type TextWindow } from '../text/text-window.ts';
import { parseHeader, type Columns } from './csv-header.ts';
import { Numbers } from './numbers.ts';
import { Readings } from './readings.ts';

const linesAtOnce = 500;

/** Empty rows, what pads the end of some files, and what PowerShell, Excel and Markdown put around a table. */
// eslint-disable-next-line no-control-regex -- zeros and Ctrl+Z are such padding
const isFiller = (line: string): boolean => /^([\0\x1a\s,;"]*$|#TYPE |sep=|```)/.test(line);

/** A spreadsheet that expects another delimiter takes a line for one cell, and adds empty ones. */
function withoutPadding(line: string, delimiter: string): string {
  let end = line.length;
  while (line[end - 1] !== delimiter && ',;\t'.includes(line[end - 1])) end--;
  return line.slice(0, end);
}

/** One row for each line, even if a quote is never closed. The parser is four times as fast on many lines as on one. */
function splitLines(lines: string[], delimiter: string): string[][] {
  const text = lines.join('\n');
  if (!text.includes('"')) return lines.map((line) => line.split(delimiter));
  const lenient: Options = { ltrim: true, relax_column_count: true, relax_quotes: true, skip_records_with_error: true };
  const rows = parse(text, { ...lenient, delimiter, record_delimiter: '\n' });
  if (rows.length === lines.length) return rows.map((row) => (row.length === 1 ? row[0].split(delimiter) : row));
  return lines.length === 1 ? [[]] : lines.flatMap((line) => splitLines([line], delimiter));
}

/** dotnet-counters ends every line, so one without an end may have lost digits. */
const unendedLine: Problem = {
  code: 'cut-short',
  message: 'The last line has no line break, so it may be truncated, and is left out. If it is whole, end it with one.',
};

export const readCountersCsv = (window: TextWindow): Dataset => new CsvReader().read(window);

class CsvReader {
  private readonly skipped = new SkippedLines(
    'without a time, provider, counter, type and number',
    'if readings are missing, open the file that dotnet-counters wrote',
  );
  private readonly readings = new Readings(this.skipped);
  private readonly numbers = new Numbers();
  private columns?: Columns;
  private readonly waiting = { lines: [] as string[], numbers: [] as number[] };

  read(window: TextWindow): Dataset {
    const { waiting, readings } = this;
    const warnings: Problem[] = [];
    forEachLine(window, (bytes, start, end, lineNumber, isLast) => {
      const isTooLong = end - start > limits.nameChars.most;
      const line = start === end || isTooLong ? '' : decodeName(bytes.subarray(start, end)).replaceAll('\u00a0', ' ');
      if (!isTooLong && isFiller(line)) return;
      // Files that were joined have a header each.
      const header = parseHeader(line);
      if (header || isTooLong || waiting.lines.length === linesAtOnce) this.readWaiting();
      if (header) this.columns = header;
      else if (isLast) warnings.push(unendedLine);
      else if (isTooLong || !this.columns) this.skipped.add(lineNumber);
      else {
        waiting.lines.push(withoutPadding(line, this.columns.delimiter));
        waiting.numbers.push(lineNumber);
      }
    });
    this.readWaiting();
    warnings.push(...this.numbers.settle(readings.values));
    return readings.toDataset({ format: 'counters-csv' }, warnings);
  }

  private readWaiting(): void {
    const { columns, waiting } = this;
    if (!columns) return;
    const lineNumbers = waiting.numbers.splice(0);
    splitLines(waiting.lines.splice(0), columns.delimiter).forEach((fields, at) => {
      const cells = fields.map((field) => field.trim());
      if (!this.readRow(cells, columns, lineNumbers[at])) this.skipped.add(lineNumbers[at]);
    });
  }

  /** dotnet-counters quotes nothing, so a comma in a name, or a decimal comma of its older versions, makes more cells. */
  private readRow(cells: string[], columns: Columns, lineNumber: number): boolean {
    const typeAt = cells.findIndex((cell, at) => at >= columns.type && (cell === 'Metric' || cell === 'Rate'));
    if (typeAt < 0) return false;
    const name = cells
      .splice(columns.name + 1, typeAt - columns.type)
      .reduce((a, b) => `${a},${b}`, cells[columns.name]);
    const parts = cells.splice(columns.value + 1, cells.length - columns.count).filter(Boolean);
    const [timestamp, provider, whole] = [cells[columns.timestamp], cells[columns.provider], cells[columns.value]];
    if (!timestamp || !provider || !name || !whole) return false;
    const text = [whole, ...parts].join(columns.delimiter).replace('\u2212', '-');
    // A spreadsheet uses semicolons where the comma marks decimals.
    const usualDecimal = parts.length || columns.delimiter === ';' ? ',' : '.';
    if (!this.readings.acceptsTime(timestamp)) return false;
    const value = this.numbers.read(text, usualDecimal, lineNumber, this.readings.values.length);
    if (value === undefined) return false;
    const tagsAt = name.endsWith(']') ? name.indexOf('[') : -1;
    const hasTags = tagsAt >= 0 && name.includes('=', tagsAt);
    const [display, tags] = hasTags ? [name.slice(0, tagsAt), name.slice(tagsAt + 1, -1)] : [name, ''];
    this.readings.add({
      timestamp,
      provider,
      display,
      tags: tags.replaceAll(';', ','),
      type: cells[columns.type],
      value,
    });
    return true;
  }
}

import { parse } from 'csv-parse/sync';
import type { Problem } from '../../contract/schemas/basics.ts';
import type { Dataset } from '../../model/dataset.ts';
import { checkLimit, limits } from '../../model/limits.ts';
import { counted, damaged } from '../text/problems.ts';
import { decodeName, type TextWindow } from '../text/text-window.ts';
import { Readings } from './readings.ts';

const isLineEnd = (byte: number): boolean => byte === 0x0a || byte === 0x0d;

/** Whole lines, many at a time. What follows the last line break stays in the window. */
function* piecesOf(window: TextWindow): Generator<string> {
  while (window.refill()) {
    const length = window.bytes.subarray(0, window.end).findLastIndex(isLineEnd) + 1;
    checkLimit(window.end - length, limits.lineBytes);
    window.position = length;
    yield decodeName(window.bytes.subarray(0, length));
  }
}

// eslint-disable-next-line no-control-regex -- zeros and Ctrl+Z pad the end of some files
const isBlank = (text: string): boolean => !/[^\0\x1a\s]/.test(text);

/** dotnet-counters quotes nothing, so a comma in a name, or a decimal comma of its older versions, makes more fields. */
function splitRow(fields: string[]): Parameters<Readings['add']>[0] | undefined {
  const typeAt = fields.findLastIndex((field) => field === 'Metric' || field === 'Rate');
  const number = fields
    .slice(typeAt + 1)
    .filter(Boolean)
    .join('.')
    .replace(',', '.')
    .replace('\u2212', '-');
  if (typeAt < 3 || !/^([-+]?(\d*\.?\d+(e[-+]?\d+)?|Infinity|∞)|NaN)$/i.test(number)) return undefined;
  const [, display, tags = ''] = /^(.*?)(?:\[(.*=.*)\])?$/s.exec(fields.slice(2, typeAt).join(',')) as string[];
  const [timestamp, provider] = fields;
  return { timestamp, provider, display, tags: tags.replaceAll(';', ','), type: fields[typeAt], value: Number(number) };
}

/** dotnet-counters ends every line, so one without an end may have lost digits. */
const unendedLine: Problem = {
  code: 'cut-short',
  message: 'The last line has no line break, so it may be truncated, and is left out. If it is whole, end it with one.',
};

export function readCountersCsv(window: TextWindow): Dataset {
  const readings = new Readings();
  let delimiter: string | undefined;
  let rowCount = 0;
  const badLine = (): Error =>
    damaged(`after ${counted(rowCount, 'reading')} comes a line that is not time, provider, counter, type and number`);
  const addRow = (fields: string[]): null => {
    // Files that were joined have a header each.
    if (/^(\uFEFF?Timestamp$|sep=)/i.test(fields[0]) || fields.every(isBlank)) return null;
    const row = splitRow(fields);
    if (!row) throw badLine();
    readings.add(row);
    rowCount++;
    return null;
  };
  for (const piece of piecesOf(window)) {
    delimiter ??= /Timestamp"? *([,;\t])/i.exec(piece)?.[1];
    parse(piece, {
      delimiter,
      record_delimiter: ['\r\n', '\n', '\r'],
      relax_column_count: true,
      relax_quotes: true,
      skip_records_with_error: true,
      on_skip: () => {
        throw badLine();
      },
      on_record: (fields) => addRow(fields.map((field) => field.trim())),
    });
  }
  const rest = decodeName(window.bytes.subarray(window.position, window.end));
  return readings.toDataset({ format: 'counters-csv' }, isBlank(rest) ? [] : [unendedLine]);
}

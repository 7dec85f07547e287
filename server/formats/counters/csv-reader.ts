import { parse } from 'csv-parse/sync';
import type { Dataset } from '../../model/dataset.ts';
import { checkLimit, limits } from '../../model/limits.ts';
import { counted, damaged, truncatedFile } from '../text/problems.ts';
import { decodeName, type TextWindow } from '../text/text-window.ts';
import { Readings } from './readings.ts';

const isLineEnd = (byte: number): boolean => byte === 0x0a || byte === 0x0d;

/** Whole lines, many at a time. The last piece is what follows the last line break. */
function* piecesOf(window: TextWindow): Generator<string> {
  while (window.refill()) {
    const length = window.bytes.subarray(0, window.end).findLastIndex(isLineEnd) + 1;
    checkLimit(window.end - length, limits.lineBytes);
    window.position = length;
    yield decodeName(window.bytes.subarray(0, length));
  }
  yield decodeName(window.bytes.subarray(window.position, window.end));
}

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

export function readCountersCsv(window: TextWindow): Dataset {
  const readings = new Readings();
  let delimiter: string | undefined;
  let rowCount = 0;
  let isBrokenOff = false;
  for (const piece of piecesOf(window)) {
    delimiter ??= /Timestamp"? *([,;\t])/i.exec(piece)?.[1];
    const rows: string[][] = parse(piece, {
      delimiter,
      record_delimiter: ['\r\n', '\n', '\r'],
      relax_column_count: true,
      relax_quotes: true,
      skip_records_with_error: true,
      on_skip: () => void (isBrokenOff = true),
    });
    for (const fields of rows.map((row) => row.map((field) => field.trim()))) {
      // Files that were joined have a header each.
      if (/^(\uFEFF?Timestamp$|sep=)/i.test(fields[0]) || fields.every((field) => !/[^\0\x1a]/.test(field))) continue; // eslint-disable-line no-control-regex -- what pads a file's end
      if (isBrokenOff)
        throw damaged(
          `after ${counted(rowCount, 'reading')} comes a line that is not time, provider, counter, type and number`,
        );
      const row = splitRow(fields);
      if (row) readings.add(row);
      if (row) rowCount++;
      else isBrokenOff = true;
    }
  }
  return readings.toDataset({ format: 'counters-csv' }, isBrokenOff ? [truncatedFile(window.input.sizeBytes)] : []);
}

import type { Format } from '../format.ts';
import { parseHeader } from './csv-header.ts';

export const countersCsv: Format = {
  id: 'counters-csv',
  label: 'dotnet-counters',
  extensions: [],
  // A title may stand above the header.
  sniff: ({ text }) => text.split(/[\r\n]+/, 10).some(parseHeader),
  reader: async () => (await import('./csv-reader.ts')).readCountersCsv,
};

export const countersJson: Format = {
  id: 'counters-json',
  label: 'dotnet-counters',
  extensions: [],
  sniff: ({ text }) =>
    /^\s*\{\s*"(TargetProcess|StartTime|Events)"\s*:/.test(text) && /"(counterType|TargetProcess)"\s*:/.test(text),
  reader: async () => (await import('./json-reader.ts')).readCountersJson,
};

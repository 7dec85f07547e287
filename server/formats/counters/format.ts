import type { Format } from '../format.ts';

export const countersCsv: Format = {
  id: 'counters-csv',
  label: 'dotnet-counters',
  extensions: [],
  sniff: ({ text }) => /^\s*(sep=.\s+)?"?Timestamp"? *[,;\t] *"?Provider"? *[,;\t] *"?Counter Name/i.test(text),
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

import type { Format } from '../format.ts';

export const diagnosed: Format = {
  id: 'case',
  label: 'dotflame case',
  extensions: [],
  sniff: ({ text }) => /^\s*\{/.test(text) && /"format"\s*:\s*"dotflame-case"/.test(text),
  reader: async () => (await import('./reader.ts')).readCase,
};

import type { Format } from '../format.ts';

export const reporter: Format = {
  id: 'reporter',
  label: 'dotTrace Reporter',
  extensions: [],
  sniff: ({ text }) =>
    /^\s*</.test(text) &&
    /<Report[\s>]/.test(text.slice(0, 2000)) &&
    /<Function\s[^>]{0,1000}\bFQN=|<Report\s*\/>/.test(text),
  reader: async () => (await import('./reader.ts')).readReport,
};

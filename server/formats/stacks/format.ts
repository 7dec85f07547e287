import type { Format } from '../format.ts';

export const stacks: Format = {
  id: 'stacks',
  label: 'dotflame stacks',
  extensions: ['stacks.json'],
  // A tool that sorts keys puts `awaiting` first, and the format's name may then lie beyond the head.
  sniff: ({ text }) =>
    /^\s*\{/.test(text) && /"format"\s*:\s*"dotflame-stacks"|^\s*\{\s*"awaiting"\s*:\s*\[/.test(text),
  reader: async () => (await import('./reader.ts')).readStacks,
};

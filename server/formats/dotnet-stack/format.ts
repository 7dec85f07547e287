import type { Format } from '../format.ts';

export const dotnetStack: Format = {
  id: 'dotnet-stack',
  label: 'dotnet-stack',
  extensions: [],
  sniff: ({ text }) => /^\s*Thread \(0x[\da-f]+\):\s/i.test(text),
  reader: async () => (await import('./reader.ts')).readDotnetStack,
};

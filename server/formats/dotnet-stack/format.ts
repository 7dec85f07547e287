import type { Format } from '../format.ts';

export const dotnetStack: Format = {
  id: 'dotnet-stack',
  label: 'dotnet-stack',
  extensions: [],
  // Amid other text, such as a CI log, a frame must follow.
  sniff: ({ text }) =>
    /^\s*Thread \(0x[\da-f]+\):\s/i.test(text) ||
    /Thread \(0x[\dA-Fa-f]+\): *[\r\n]+.{0,200}(\[Native Frames\]|CPU_TIME|\w!\w)/.test(text),
  reader: async () => (await import('./reader.ts')).readDotnetStack,
};

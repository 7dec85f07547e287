import type { Format } from '../format.ts';
import { parseSampleLine } from './sample-line.ts';

const isPerfLine = (line: string): boolean => !/^\s*[[{<"]/.test(line) && !!parseSampleLine(line);

export const perf: Format = {
  id: 'perf',
  label: 'perf script',
  extensions: ['perf.data.txt', 'perf.data.dump'],
  // perf's own warnings may have been redirected into the file too.
  sniff: ({ text }) => (text.match(/^[^#\r\n].{0,400}/gm) ?? []).slice(0, 10).some(isPerfLine),
  reader: async () => (await import('./reader.ts')).readPerf,
};

import type { Format } from '../format.ts';
import { parseSampleLine } from './sample-line.ts';

/** A frame, or a sample without its event: the reader says what such a file lacks. */
const partialLine = /^\t[ \da-f]{15}[\da-f] \S|\d +(\[\d+\] +)?\d+\.\d{6,9}: *(\d+ *)?($| [\da-f]{4,16} \S)/;

const isPerfLine = (line: string): boolean =>
  !/^\s*[[{<"]/.test(line) && (!!parseSampleLine(line) || partialLine.test(line));

export const perf: Format = {
  id: 'perf',
  label: 'perf script',
  extensions: ['perf.data.txt', 'perf.data.dump'],
  // perf's own warnings may have been redirected into the file too.
  sniff: ({ text }) =>
    text
      .split(/[\r\n]+/, 1000)
      .filter((line) => /^[^#]/.test(line))
      .slice(0, 10)
      .some((line) => isPerfLine(line.slice(0, 400))),
  reader: async () => (await import('./reader.ts')).readPerf,
};

import { isSerialized, type Head } from './format.ts';

/** A kind of file that dotflame knows and cannot open. */
export interface Refusal {
  id: string;
  /** What it is, and what to do instead. */
  message: string;
  sniff?(head: Head): boolean;
  /** Some have no published signature, so their name decides. */
  extensions?: string[];
  /** Its content says nothing of profiling, so it is listed only under a snapshot's name. */
  isGeneric?: boolean;
}

export const isLfsPointer = (start: string): boolean => start.startsWith('version https://git-lfs');

const byReporter =
  "open the XML that dotTrace's Reporter makes of it (Reporter report SNAPSHOT --pattern=pattern.xml --save-to=report.xml; docs/other-profilers.md has the pattern)";

export const refusals: Refusal[] = [
  {
    id: 'timeline',
    message: `This is a dotTrace Timeline snapshot, which dotflame cannot read: ${byReporter}, or record again with the Sampling or Tracing profiling type.`,
    sniff: ({ start }) => start.startsWith('MFDTEM'),
    extensions: ['dtt'],
  },
  {
    id: 'etlx',
    message: "This is PerfView's index of an ETW trace: open the .etl or .etl.zip that it was made from.",
    sniff: (head) => isSerialized(head, 'TraceLog'),
    extensions: ['etlx'],
  },
  {
    id: 'perf-data',
    message:
      "This is perf's own file, whose names are on the machine that recorded it: run perf script -F +pid,+ip,+sym,+dso > perf.txt there, and open that.",
    sniff: ({ start }) => start.startsWith('PERFILE2'),
  },
  {
    id: 'perfview-xml',
    message: 'These are stacks that PerfView saved as XML: open the trace itself, or save them as speedscope JSON.',
    sniff: ({ start }) => start.includes('<StackWindow'),
    extensions: ['perfview.xml'],
  },
  {
    id: 'vspx',
    message:
      "This is a report of Visual Studio's old profiler: record again with its Performance Profiler, and open the .diagsession.",
    extensions: ['vsp', 'vspx'],
  },
  ...Object.entries({ lz4: '\x04\x22\x4d\x18', zstd: '\x28\xb5\x2f\xfd', xz: '\xfd7zXZ', '7z': '7z\xbc\xaf' }).map(
    ([tool, signature]): Refusal => ({
      id: tool,
      message: `This is compressed with ${tool}, which dotflame does not unpack: unpack it with ${tool}, and open the result.`,
      sniff: ({ start }) => start.startsWith(signature),
      isGeneric: true,
    }),
  ),
  {
    id: 'dmw',
    message:
      'This is a dotMemory workspace, which dotflame cannot read: open it in dotMemory, or take a heap snapshot with dotflame record --heap.',
    extensions: ['dmw'],
  },
  {
    id: 'diagsession',
    message:
      'This Visual Studio diagnostics session is no zip with an ETW trace in it: record again with the CPU Usage tool, or if it is a cabinet, unpack it with expand -F:* and open the .etl.',
    extensions: ['diagsession'],
  },
  {
    id: 'empty',
    message: 'The file is empty, as when a recording never started: record it again.',
    sniff: ({ start }) => start === '',
    isGeneric: true,
  },
  {
    id: 'git-lfs',
    message: 'This is a Git LFS pointer and not the snapshot itself: run git lfs pull.',
    sniff: ({ start }) => isLfsPointer(start),
    isGeneric: true,
  },
  {
    id: 'code-fence',
    message: 'This is in a Markdown code fence: remove the lines with ``` before and after it.',
    sniff: ({ start }) => /^```\w*\s+(\{|\[\s*\{|<)/.test(start),
    isGeneric: true,
  },
  {
    id: 'tar',
    message: 'This is a tar archive, which dotflame does not open: unpack it, or use zip.',
    sniff: ({ start }) => start.startsWith('ustar', 257),
    isGeneric: true,
  },
];

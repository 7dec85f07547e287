import { DotflameError } from '../contract/errors.ts';

/** The first four match Limits.cs in the .NET helper. What is held as objects has a low limit, since a small archive can hold millions. */
export const limits = {
  nodes: { most: 50_000_000, of: 'call tree nodes' },
  depth: { most: 100_000, of: 'frames in a stack' },
  nameChars: { most: 65_536, of: 'characters in a name' },
  rows: { most: 200_000_000, of: 'samples' },
  threads: { most: 1_000_000, of: 'threads' },
  // A JavaScript Map holds at most 2^24 entries.
  names: { most: 16_000_000, of: 'different names' },
  bufferBytes: { most: 1 << 30, of: 'bytes of names' },
  counters: { most: 100_000, of: 'counters' },
  readings: { most: 20_000_000, of: 'readings of counters' },
  localTimes: { most: 2_000_000, of: 'different times without a zone' },
  skippedLines: { most: 100_000, of: 'lines that cannot be read' },
  jsonValues: { most: 10_000_000, of: 'JSON values' },
  stackFrames: { most: 5_000_000, of: 'frames in all stacks' },
  stacksBytes: { most: 256_000_000, of: 'bytes of stacks' },
  processes: { most: 200_000, of: 'processes' },
  metrics: { most: 100, of: 'kinds of sample' },
  tagSets: { most: 2_000_000, of: 'different sets of labels' },
  messageBytes: { most: 1 << 26, of: 'bytes in one record' },
  tableEntries: { most: 2_000_000, of: 'entries in a table' },
  sampleValues: { most: 20_000_000, of: 'values of samples' },
  sampledFrames: { most: 200_000_000, of: 'frames in all samples' },
  sourceFrames: { most: 5_000_000, of: 'call tree nodes with source lines' },
  labels: { most: 1000, of: 'labels on a sample' },
  usedChars: { most: 500_000_000, of: 'characters in all uses of its names' },
  nesting: { most: 100_000, of: 'levels of nesting' },
  elementBytes: { most: 1 << 23, of: 'bytes in one XML element' },
  namesakes: { most: 100_000, of: 'functions of one name' },
  reportedStacks: { most: 5_000_000, of: 'functions and call stacks' },
  lineBytes: { most: 1 << 26, of: 'bytes in a line' },
} as const;

export type Limit = (typeof limits)[keyof typeof limits];

export const limitExceeded = ({ most, of }: Limit): DotflameError =>
  new DotflameError(
    'unreadable',
    `The snapshot exceeds the limit of ${most.toLocaleString('en-US')} ${of}; it is damaged or too large, so record a shorter one.`,
  );

export function checkLimit(amount: number, limit: Limit): void {
  if (amount > limit.most) throw limitExceeded(limit);
}

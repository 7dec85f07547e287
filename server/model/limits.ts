import { DotflameError } from '../contract/errors.ts';

/** These match Limits.cs in the .NET helper, so that every format has the same limits. */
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
  stacksBytes: { most: 256_000_000, of: 'bytes of stacks' },
  processes: { most: 200_000, of: 'processes' },
  metrics: { most: 100, of: 'kinds of sample' },
  tagSets: { most: 2_000_000, of: 'different sets of labels' },
  messageBytes: { most: 1 << 26, of: 'bytes in one record' },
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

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

export const refusals: Refusal[] = [
  {
    id: 'timeline',
    message:
      'This is a dotTrace Timeline snapshot, which dotflame cannot read: record again with the Sampling or Tracing profiling type.',
    sniff: ({ start }) => start.startsWith('MFDTEM'),
    extensions: ['dtt'],
  },
  {
    id: 'etl',
    message:
      'This is a Windows ETW trace, which dotflame cannot read: open it in PerfView and save its stacks as speedscope JSON, or record with dotnet-trace.',
    sniff: (head) => isSerialized(head, 'TraceLog'),
    extensions: ['etl', 'etlx'],
  },
  {
    id: 'dmw',
    message:
      'This is a dotMemory workspace, which dotflame cannot read: open it in dotMemory, or take a heap snapshot with dotflame record --heap.',
    extensions: ['dmw'],
  },
  {
    id: 'diagsession',
    message:
      'This is a Visual Studio diagnostics session, which dotflame cannot read: open it in Visual Studio or PerfView, or record with dotnet-trace.',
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
    id: 'tar',
    message: 'This is a tar archive, which dotflame does not open: unpack it, or use zip.',
    sniff: ({ start }) => start.startsWith('ustar', 257),
    isGeneric: true,
  },
];

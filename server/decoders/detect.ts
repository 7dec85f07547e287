import { detectTextFormat } from './text/detect-text.ts';

export interface Detection {
  format: string;
  /** The data is in numbered parts beside this file. */
  isFamily?: boolean;
  /** Why it cannot be opened, and what to do instead. */
  refusal?: string;
  /** Neither its content nor its name suggests a snapshot, so no list shows it. */
  isUnrelated?: boolean;
}

/** How much of a file `detect` wants. */
export const headBytes = 64 * 1024;

export const helperFormats = ['dtp', 'nettrace', 'netperf'];

const refusals = {
  timeline:
    'This is a dotTrace Timeline snapshot, which dotflame cannot read: record again with the Sampling or Tracing profiling type.',
  etl: 'This is a Windows ETW trace, which dotflame cannot read: open it in PerfView and save its stacks as speedscope JSON, or record with dotnet-trace.',
  gcdump:
    'This is a heap dump, which holds objects and no call stacks: open it with dotnet-gcdump report, PerfView or Visual Studio.',
  dmw: 'This is a dotMemory workspace, which dotflame cannot read: open it in dotMemory, or record allocations with dotnet-trace collect --profile gc-verbose.',
  diagsession:
    'This is a Visual Studio diagnostics session, which dotflame cannot read: open it in Visual Studio or PerfView, or record with dotnet-trace.',
  'git-lfs': 'This is a Git LFS pointer and not the snapshot itself: run git lfs pull.',
  tar: 'This is a tar archive, which dotflame does not open: unpack it, or use zip.',
  empty: 'The file is empty, as when a recording never started: record it again.',
  unknown:
    'The content is not that of a dotTrace, dotnet-trace, speedscope, Chromium or collapsed-stack file: check that it was copied whole.',
};
const refused = (format: keyof typeof refusals): Detection => ({ format, refusal: refusals[format] });

const signatures: [magic: string, Detection][] = [
  ['MFDTPF', { format: 'dtp', isFamily: true }],
  ['\xeeGDTPF', { format: 'dtp' }],
  ['Nettrace', { format: 'nettrace' }],
  ['MFDTEM', refused('timeline')],
  ['PK\x03\x04', { format: 'zip' }],
  ['\x1f\x8b', { format: 'gzip' }],
];

const snapshotName =
  /\.(dt[pt]|nettrace|netperf|speedscope\.json|chromium\.json|folded|collapsed|etl|etlx|gcdump|dmw|diagsession)(\.zip|\.gz)?$/i;

/** For content that says nothing. ETW traces and the two workspaces have no published signature, so their name decides. */
export function detectByName(name: string, content: keyof typeof refusals = 'unknown'): Detection {
  const extension = snapshotName.exec(name)?.[1].toLowerCase();
  const named = {
    dtt: 'timeline',
    etl: 'etl',
    etlx: 'etl',
    gcdump: 'gcdump',
    dmw: 'dmw',
    diagsession: 'diagsession',
  } as const;
  const format = (content === 'unknown' && named[extension as keyof typeof named]) || content;
  return { ...refused(format), isUnrelated: !extension };
}

/** Tells a file's format from its first bytes. */
export function detect(head: Buffer, name: string): Detection {
  const start = head.toString('latin1', 0, 512);
  const signed = signatures.find(([magic]) => start.startsWith(magic));
  if (signed) return signed[1];
  if (start.startsWith('\x14\0\0\0!FastSerialization.1')) {
    if (start.includes('GCHeapDump')) return refused('gcdump');
    return start.includes('TraceLog') ? refused('etl') : { format: 'netperf' };
  }
  if (!head.length) return detectByName(name, 'empty');
  if (start.startsWith('version https://git-lfs')) return detectByName(name, 'git-lfs');
  if (start.startsWith('ustar', 257)) return detectByName(name, 'tar');
  const format = detectTextFormat(head);
  return format ? { format } : detectByName(name);
}

/** `x.dtp` for `x.dtp.0001`. */
export const indexOfPart = (name: string): string | undefined => /^(.+)\.\d{4}$/s.exec(name)?.[1];

export const indexMissing = (indexName: string): Detection => ({
  format: 'dtp',
  refusal: `The index file ${indexName} is missing beside its numbered parts: copy the whole family.`,
});

export const isPartByName = (name: string): boolean => /\.dt[pt]\.\d{4}$/i.test(name);

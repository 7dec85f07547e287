export interface Detection {
  format: string;
  /** The data is in numbered parts beside this file. */
  isFamily?: boolean;
  /** Why a known kind of file cannot be opened, and what to do instead. */
  refusal?: string;
}

/** How much of a file `detect` wants. */
export const headBytes = 4096;

const signatures: [magic: string, Detection][] = [
  ['MFDTPF', { format: 'dtp', isFamily: true }],
  ['\xeeGDTPF', { format: 'dtp' }],
  ['Nettrace', { format: 'nettrace' }],
];

/** Tells a file's format from its first bytes. Undefined means that it is no snapshot. */
export function detect(head: Buffer): Detection | undefined {
  return signatures.find(([magic]) => head.toString('latin1', 0, magic.length) === magic)?.[1];
}

import type { Dataset } from '../model/dataset.ts';
import type { ParsedFile } from './text/parsed-file.ts';
import { TextWindow } from './text/text-window.ts';

/** The start of a file, by which its format is told. */
export interface Head {
  /** The first bytes, one character each, for comparing with a signature. */
  start: string;
  bytes: Buffer;
  /** The first 64 KiB as text, decoded when first asked for. */
  readonly text: string;
  /** The file goes on after `text`. */
  isPartial: boolean;
}

/** A file of sampled stacks is only parsed, since all such formats become a dataset in the same way. */
export type TextReader = (window: TextWindow, stillWorking: () => void) => ParsedFile | Dataset;

export interface Format {
  /** What lists and JSON call it. */
  id: string;
  label: string;
  /** A file with one of these endings is listed even if its content is unknown, so that the list can say why. */
  extensions: string[];
  sniff(head: Head): boolean;
  /** Whether the file is only an index, whose data is in numbered parts beside it. */
  isFamily?(head: Head): boolean;
  /** The .NET helper, or a reader that only the text decoder's process loads. */
  reader: 'helper' | (() => Promise<TextReader>);
}

/** PerfView's files share their container with .netperf, and name their type soon after its signature. */
export const isSerialized = ({ start }: Head, type: string): boolean =>
  start.startsWith('\x14\0\0\0!FastSerialization.1') && start.includes(type);

/** A format that its first bytes name, and that the helper reads. */
export const helperFormat = (id: string, label: string, signature: string): Format => ({
  id,
  label,
  extensions: [id],
  sniff: ({ start }) => start.startsWith(signature),
  reader: 'helper',
});

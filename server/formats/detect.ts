import type { Format, Head } from './format.ts';
import { formats } from './list.ts';
import { refusals, type Refusal } from './refusals.ts';
import { encodingOf } from './text/encoding.ts';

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

const archiveSignatures = { zip: 'PK\x03\x04', gzip: '\x1f\x8b' };

const labels = [...new Set(formats.map(({ label }) => label))];
const unknown = {
  id: 'unknown',
  message: `The content is not that of a ${labels.slice(0, -1).join(', ')} or ${labels.at(-1)} file: check that it is the right file, and was copied whole.`,
};

function hasExtension(name: string, { extensions = [] }: Format | Refusal): boolean {
  const unpacked = name.toLowerCase().replace(/\.(zip|gz)$/, '');
  return extensions.some((extension) => unpacked.endsWith(`.${extension}`));
}

const knownExtensions = [...formats, ...refusals].flatMap(({ extensions = [] }) => extensions);
const extensionPattern = new RegExp(
  `(?<=.)\\.((${knownExtensions.join('|').replaceAll('.', '\\.')}|case|json|txt)(\\.zip|\\.gz)?|[a-z]\\w{0,9})$`,
  'i',
);

/** With its dot, and with all its pieces, as in `.speedscope.json.gz`. It may be empty. */
export const extensionOf = (name: string): string => extensionPattern.exec(name)?.[0] ?? '';

/** For content that does not say whether it is a snapshot. */
export function detectByName(name: string, content?: Refusal): Detection {
  const { id, message } = content ?? refusals.find((each) => hasExtension(name, each)) ?? unknown;
  // What a pointer to an archive stands for cannot be known, so it may be a snapshot.
  const mayHoldOne = content?.id === 'git-lfs' && /\.(zip|gz)$/i.test(name);
  const isUnrelated = !mayHoldOne && ![...formats, ...refusals].some((each) => hasExtension(name, each));
  return { format: id, refusal: message, isUnrelated };
}

export function toHead(bytes: Buffer): Head {
  let text: string | undefined;
  return {
    start: bytes.toString('latin1', 0, 512),
    bytes,
    isPartial: bytes.length >= headBytes,
    get text() {
      return (text ??= new TextDecoder(encodingOf(bytes)).decode(bytes.subarray(0, headBytes), { stream: true }));
    },
  };
}

/** Tells a file's format from its first bytes. */
export function detect(bytes: Buffer, name: string): Detection {
  const head = toHead(bytes);
  const [archive] = Object.entries(archiveSignatures).find(([, signature]) => head.start.startsWith(signature)) ?? [];
  if (archive) return { format: archive };
  const refusal = refusals.find((each) => each.sniff?.(head));
  if (refusal)
    return refusal.isGeneric ? detectByName(name, refusal) : { format: refusal.id, refusal: refusal.message };
  const format = formats.find((each) => each.sniff(head));
  return format ? { format: format.id, isFamily: format.isFamily?.(head) } : detectByName(name);
}

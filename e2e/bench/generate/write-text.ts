import { closeSync, openSync, writeFileSync } from 'node:fs';

export type Write = (text: string) => void;

/** In pieces of a megabyte, since the whole can be longer than any string. */
export function writeText(file: string, produce: (write: Write) => void): void {
  const descriptor = openSync(file, 'w');
  let pending = '';
  try {
    produce((text) => {
      pending += text;
      if (pending.length < 1 << 20) return;
      writeFileSync(descriptor, pending);
      pending = '';
    });
    writeFileSync(descriptor, pending);
  } finally {
    closeSync(descriptor);
  }
}

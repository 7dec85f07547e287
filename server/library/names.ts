import { extensionOf } from '../formats/detect.ts';

/** File systems allow 255 bytes, and a copy's number and a part's must still fit. */
const maxNameBytes = 240;

/** What the list leaves out, with all that is in it. */
export const isSkipped = (name: string): boolean => name.startsWith('.') || name === 'node_modules';

function splitName(name: string): [stem: string, extension: string] {
  const extension = extensionOf(name);
  return [name.slice(0, name.length - extension.length), extension];
}

/** `Shop.Api (2).dtp` for `Shop.Api.dtp`. */
export const numberedName = (name: string, copy: number): string => splitName(name).join(` (${copy})`);

/** `x.dtp` for `x (2).dtp`. */
export function unnumberedName(name: string): string {
  const [stem, extension] = splitName(name);
  return stem.replace(/ \(\d+\)$/, '') + extension;
}

/** A name that every file system accepts and that the list shows. */
export function safeName(name: string): string {
  const [stem, extension] = splitName(
    name
      .replace(/[\p{Cc}<>:"|?*\\/]|^\.|[. ]$/gu, '_')
      .replace(/^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$)|node_modules$)/i, '_'),
  );
  const { read } = new TextEncoder().encodeInto(stem, new Uint8Array(maxNameBytes - extension.length));
  return stem.slice(0, read) + extension || '_';
}

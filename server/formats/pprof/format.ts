import type { Format, Head } from '../format.ts';
import { Fields, ProfileField, WireError, WireType } from './wire.ts';

/** Protobuf has no signature, so all fields in the head must be those of a Profile. Writers differ in their order. */
function isPprof({ bytes }: Head): boolean {
  let [messages, strings] = [0, 0];
  try {
    for (const fields = new Fields(bytes); fields.next();) {
      const { number, type, value } = fields;
      if (number > ProfileField.last || (number <= ProfileField.string && type !== WireType.bytes)) return false;
      // The first string is always empty.
      if (number === ProfileField.string && strings++ === 0 && value > 0) return false;
      if (number >= ProfileField.string) continue;
      for (const inner = fields.inner(); inner.next();) if (inner.number > 10) return false;
      messages++;
    }
  } catch (error) {
    if (!(error instanceof WireError) || !error.isShort) return false;
    // After the sample type, one sample may be larger than the head.
    if (bytes[0] === 0x0a && bytes[2] === 0x08 && bytes[4] === 0x10 && messages > 0) return true;
  }
  return messages + strings >= 3;
}

export const pprof: Format = {
  id: 'pprof',
  label: 'pprof',
  extensions: ['pprof'],
  sniff: isPprof,
  reader: async () => (await import('./reader.ts')).readPprof,
};

/** A 48-bit hash. Shared links hold its values, so it must never change. */
export function hashText(...parts: string[]): number {
  let low = 0x811c9dc5;
  let high = 0x2545f491;
  for (const part of parts) {
    for (let index = 0; index < part.length; index++) {
      const code = part.charCodeAt(index);
      low = Math.imul(low ^ code, 0x01000193);
      high = Math.imul(high ^ code, 0x5bd1e995);
      high ^= high >>> 15;
    }
    low = Math.imul(low ^ 0xffff1, 0x01000193);
    high = Math.imul(high ^ 0xffff1, 0x5bd1e995);
  }
  return (high >>> 16) * 2 ** 32 + (low >>> 0);
}

export const keyOfHash = (hash: number): string => hash.toString(36);
export const hashOfKey = (key: string): number => (/^[0-9a-z]+$/.test(key) ? parseInt(key, 36) : NaN);

/** A file in pieces, each made when it is asked for. */
export type Chunks = Iterable<string | Uint8Array> | AsyncIterable<Uint8Array>;

/** Joins many small pieces into chunks that are worth a write. */
export function* inChunks(pieces: Iterable<string>): Generator<string> {
  let chunk = '';
  for (const piece of pieces) {
    chunk += piece;
    if (chunk.length < 1 << 17) continue;
    yield chunk;
    chunk = '';
  }
  if (chunk) yield chunk;
}

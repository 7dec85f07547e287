import { isUtf8 } from 'node:buffer';
import { encodingOf } from './encoding.ts';

export interface Input {
  sizeBytes: number;
  /** May read less than `into` holds; 0 is the end. */
  read(into: Uint8Array, fileOffset: number): number;
}

const chunkBytes = 1 << 18;
const byteOrderMark = /^(\xef\xbb\xbf|\xff\xfe|\xfe\xff)/;

export function readFully(input: Input, fileOffset: number, mostBytes: number): Buffer {
  const bytes = Buffer.allocUnsafe(mostBytes);
  let length = 0;
  for (let got = -1; got !== 0 && length < mostBytes; length += got) {
    got = input.read(bytes.subarray(length), fileOffset + length);
  }
  return bytes.subarray(0, length);
}

/** Text that is not UTF-8 is most likely in a Western Windows code page. */
export const decodeName = (bytes: Buffer): string => bytes.toString(isUtf8(bytes) ? 'utf8' : 'latin1');

/** A moving window on a file as UTF-8, whatever its encoding. `bytes[end]` is 0, which ends every scan. */
export class TextWindow {
  bytes = Buffer.alloc(chunkBytes * 2);
  position = 0;
  end = 0;
  /** Positions from before a refill mean nothing after it. */
  refills = 0;
  /** Absent for UTF-8, which is scanned as it is. */
  private readonly decoder?: TextDecoder;
  private fileOffset: number;
  /** Where the window's end lies in the file. */
  private endOffset: number;

  constructor(
    readonly input: Input,
    private readonly onProgress: (share: number) => void,
    /** What was found in the file, by this window or another on it. */
    readonly found = { unescapedBreaks: false },
  ) {
    const start = readFully(input, 0, 3);
    const encoding = encodingOf(start);
    if (encoding !== 'utf-8') this.decoder = new TextDecoder(encoding);
    this.fileOffset = this.endOffset = (byteOrderMark.exec(start.toString('latin1'))?.[0] ?? '').length;
  }

  /** Moves the bytes from `position` on to the front and adds more. False at the end of the file. */
  refill(): boolean {
    const kept = this.end - this.position;
    const old = this.bytes;
    this.refills++;
    if (kept + chunkBytes >= old.length) this.bytes = Buffer.alloc(old.length * 2);
    if (this.position > 0 || old !== this.bytes) old.copy(this.bytes, 0, this.position, this.end);
    const room = this.bytes.subarray(kept, kept + chunkBytes);
    const added = this.decoder ? this.transcode(room, this.decoder) : this.read(room);
    if (!this.decoder) this.endOffset = this.fileOffset;
    this.position = 0;
    this.end = kept + added;
    this.bytes[this.end] = 0;
    this.onProgress(Math.min(1, this.fileOffset / this.input.sizeBytes));
    return added > 0;
  }

  fromStart(): TextWindow {
    return new TextWindow(this.input, this.onProgress, this.found);
  }

  /** Where `position` lies in the file. */
  byteOffset(): number {
    const ahead = this.bytes.subarray(this.position, this.end);
    return this.endOffset - (this.decoder ? ahead.toString().length * 2 : ahead.length);
  }

  private read(into: Uint8Array): number {
    const got = this.input.read(into, this.fileOffset);
    this.fileOffset += got;
    return got;
  }

  private transcode(into: Buffer, decoder: TextDecoder): number {
    const chunk = Buffer.allocUnsafe(chunkBytes / 2);
    for (let got = this.read(chunk); got > 0; got = this.read(chunk)) {
      const text = decoder.decode(chunk.subarray(0, got), { stream: true });
      this.endOffset += text.length * 2;
      if (text !== '') return into.write(text);
    }
    return 0;
  }
}

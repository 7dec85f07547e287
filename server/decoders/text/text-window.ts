import { isUtf8 } from 'node:buffer';
import { decodeUtf16, detectEncoding, type Encoding } from './encoding.ts';

export interface Input {
  sizeBytes: number;
  /** May read less than `into` holds; 0 is the end. */
  read(into: Uint8Array, fileOffset: number): number;
}

const chunkBytes = 1 << 18;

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
  private readonly encoding: Encoding;
  private fileOffset: number;
  private undecoded: Buffer = Buffer.alloc(0);

  constructor(
    readonly input: Input,
    private readonly onProgress: (share: number) => void,
  ) {
    this.encoding = detectEncoding(readFully(input, 0, 1024));
    this.fileOffset = this.encoding.markBytes;
  }

  /** Moves the bytes from `position` on to the front and adds more. False at the end of the file. */
  refill(): boolean {
    const kept = this.end - this.position;
    const old = this.bytes;
    this.refills++;
    if (kept + chunkBytes >= old.length) this.bytes = Buffer.alloc(old.length * 2);
    if (this.position > 0 || old !== this.bytes) old.copy(this.bytes, 0, this.position, this.end);
    const room = this.bytes.subarray(kept, kept + chunkBytes);
    const added = this.encoding.name === 'utf-8' ? this.read(room) : this.transcode(room);
    this.position = 0;
    this.end = kept + added;
    this.bytes[this.end] = 0;
    this.onProgress(Math.min(1, this.fileOffset / this.input.sizeBytes));
    return added > 0;
  }

  fromStart(): TextWindow {
    return new TextWindow(this.input, this.onProgress);
  }

  /** Where `position` lies in the file. */
  byteOffset(): number {
    const ahead = this.bytes.subarray(this.position, this.end);
    const aheadInFile = this.encoding.name === 'utf-8' ? ahead.length : ahead.toString().length * 2;
    return this.fileOffset - this.undecoded.length - aheadInFile;
  }

  private read(into: Uint8Array): number {
    const got = this.input.read(into, this.fileOffset);
    this.fileOffset += got;
    return got;
  }

  private transcode(into: Buffer): number {
    const chunk = Buffer.allocUnsafe(chunkBytes / 2);
    for (let got = this.read(chunk); got > 0; got = this.read(chunk)) {
      const units = Buffer.concat([this.undecoded, chunk.subarray(0, got)]);
      // Half a surrogate pair waits for its other half.
      const text = decodeUtf16(units, this.encoding).replace(/[\ud800-\udbff]$/, '');
      this.undecoded = units.subarray(text.length * 2);
      if (text !== '') return into.write(text);
    }
    return 0;
  }
}

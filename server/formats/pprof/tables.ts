import { checkLimit, limits } from '../../model/limits.ts';
import { damaged, truncatedBefore } from '../text/problems.ts';
import { decodeName, readFully, type Input } from '../text/text-window.ts';
import { Fields, ProfileField, WireError, WireType } from './wire.ts';

const chunkBytes = 1 << 20;
const mostHeadBytes = 20;

/** Streams the fields of a Profile. Each is whole in memory while it is visited. */
export function forEachField(input: Input, visit: (field: Fields) => void, onChunk: () => void): void {
  try {
    for (let [offset, wantedBytes] = [0, chunkBytes]; offset < input.sizeBytes; onChunk()) {
      const bytes = readFully(input, offset, Math.min(wantedBytes, input.sizeBytes - offset));
      const fields = new Fields(bytes);
      const isLast = offset + fields.end >= input.sizeBytes;
      let done = 0;
      while ((isLast || fields.end - done >= mostHeadBytes) && fields.next(true) && fields.position <= fields.end) {
        visit(fields);
        done = fields.position;
      }
      if (offset + fields.position > input.sizeBytes || !bytes.length) throw truncatedBefore('the end of its tables');
      checkLimit(fields.position - done, limits.messageBytes);
      [offset, wantedBytes] = [offset + done, Math.max(chunkBytes, fields.position - done)];
    }
  } catch (error) {
    throw error instanceof WireError ? damaged('a record of the profile is not whole') : error;
  }
}

export interface Location {
  mapping: number;
  /** Innermost first; all but the last were inlined. */
  lines: { fn: number; line: number }[];
}

/** Everything in a profile but its samples. Names are indexes into `strings`. */
export class Tables {
  readonly strings: string[] = [];
  readonly sampleTypes: { type: number; unit: number }[] = [];
  readonly mappingFiles = new Map<number, number>();
  readonly locations = new Map<number, Location>();
  readonly functions = new Map<number, { name: number; systemName: number; file: number; startLine: number }>();
  readonly comments: number[] = [];
  timeNanos = 0;
  durationNanos = 0;
  private stringBytes = 0;
  private usedChars = 0;
  private lineCount = 0;
  private sampleCount = 0;

  text(index: number): string {
    const text = this.strings[index] as string | undefined;
    if (text === undefined) throw damaged('it refers to a name that it does not list, as when it is truncated');
    // A few bytes can refer to a long name, and each use costs its length.
    checkLimit((this.usedChars += text.length), limits.usedChars);
    return text;
  }

  add(field: Fields): void {
    if (field.number === ProfileField.sample)
      checkLimit(++this.sampleCount * (this.sampleTypes.length || 1), limits.sampleValues);
    else if (field.number === ProfileField.string && field.type === WireType.bytes) {
      checkLimit((this.stringBytes += field.value), limits.bufferBytes);
      checkLimit(
        this.strings.push(decodeName(field.bytes.subarray(field.start, field.position) as Buffer)),
        limits.names,
      );
    } else if (field.number === ProfileField.sampleType) {
      const [, type, unit] = field.numbers();
      checkLimit(this.sampleTypes.push({ type, unit }), limits.metrics);
    } else if (field.number === ProfileField.mapping) {
      const [, id, , , , file] = field.numbers();
      define(this.mappingFiles, id, file);
    } else if (field.number === ProfileField.function) {
      const [, id, name, systemName, file, startLine] = field.numbers();
      define(this.functions, id, { name, systemName, file, startLine });
    } else if (field.number === ProfileField.location) this.addLocation(field);
    else if (field.number === ProfileField.comment) field.addNumbersTo(this.comments, limits.tableEntries);
    else if (field.number === ProfileField.timeNanos) this.timeNanos = field.value;
    else if (field.number === ProfileField.durationNanos) this.durationNanos = field.value;
  }

  private addLocation(field: Fields): void {
    const [, id, mapping] = field.numbers();
    const lines: Location['lines'] = [];
    for (const inner = field.inner(); inner.next();) {
      if (inner.number !== 4) continue;
      const [, fn, line] = inner.numbers();
      lines.push({ fn, line });
      checkLimit(++this.lineCount, limits.tableEntries);
    }
    define(this.locations, id, { mapping, lines });
  }
}

/** An old Pyroscope agent writes no ids, and means each entry's place from 1. */
function define<Entry>(table: Map<number, Entry>, givenId: number, entry: Entry): void {
  const id = givenId || table.size + 1;
  if (table.has(id)) throw damaged('two entries of the profile have the same id');
  checkLimit(table.set(id, entry).size, limits.tableEntries);
}

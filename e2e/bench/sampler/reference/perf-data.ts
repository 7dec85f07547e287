import { closeSync, openSync } from 'node:fs';
import { readAt, wordAt } from './bytes.ts';
import type { PerfData } from './perf.ts';

export interface Registers {
  bp: number;
  sp: number;
  ip: number;
}

/** Where the thread was in user code, even if the sample fell in the kernel. `stack` begins at `sp`. */
export interface Sample extends Registers {
  stack: Buffer;
}

const RecordType = { lost: 2, sample: 9 };
/** A sample begins with its address, thread and time. */
const timeOffset = 16;
/** The PERF_SAMPLE_* fields of one word that come before the call chain. */
const leadingFields = [0x1, 0x2, 0x4, 0x8, 0x40, 0x80, 0x100, 0x200];

function parseSample(record: Buffer, chainOffset: number): Sample | undefined {
  const abi = chainOffset + 8 + 8 * wordAt(record, chainOffset);
  // A thread that is ending has no user registers.
  if (wordAt(record, abi) === 0) return undefined;
  const [bp, sp, ip, size] = [1, 2, 3, 4].map((word) => wordAt(record, abi + 8 * word));
  const start = abi + 40;
  return { bp, sp, ip, stack: record.subarray(start, start + (size && wordAt(record, start + size))) };
}

/** Reads what `withPerf` recorded. `perf script` cannot print the copy of the stack. */
export function* readSamples({ file: path, fromNs, toNs }: PerfData): Generator<Sample> {
  const file = openSync(path, 'r');
  try {
    const header = readAt(file, 0, 56);
    const [attributes, start, size] = [24, 40, 48].map((offset) => wordAt(header, offset));
    const sampleType = readAt(file, attributes + 24, 4).readUInt32LE();
    const chainOffset = 8 * leadingFields.filter((field) => sampleType & field).length;
    for (let position = start; position < start + size;) {
      const head = readAt(file, position, 8);
      const [type, length] = [head.readUInt32LE(0), head.readUInt16LE(6)];
      if (type === RecordType.lost) throw new Error('perf lost samples: the machine is too busy for a reference.');
      if (type === RecordType.sample) {
        const record = readAt(file, position + 8, length - 8);
        const timeNs = record.readBigUInt64LE(timeOffset);
        const sample = timeNs >= fromNs && timeNs < toNs && parseSample(record, chainOffset);
        if (sample) yield sample;
      }
      position += length;
    }
  } finally {
    closeSync(file);
  }
}

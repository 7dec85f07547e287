// No supported runtime writes .netperf, so a long one is a real one played several times over.

const blockName = 'EventBlock';
const [tagsBeforeName, endOfObject, endOfFile] = [15, 6, 1];
const [metadataIdAt, ticksAt] = [4, 12];

/** The events of each block, each with its leading size. */
function readBlocks(trace: Buffer, start: number): Buffer[][] {
  const blocks: Buffer[][] = [];
  for (let at = start; trace[at] !== endOfFile; at++) {
    const sizeAt = at + tagsBeforeName + blockName.length + 1;
    at = 4 * Math.ceil((sizeAt + 4) / 4);
    const events: Buffer[] = [];
    for (const end = at + trace.readUInt32LE(sizeAt); at < end; at += events[events.length - 1].length)
      events.push(trace.subarray(at, at + 4 + trace.readUInt32LE(at)));
    blocks.push(events);
  }
  return blocks;
}

export function* playedOver(trace: Buffer, times: number): Generator<Buffer> {
  const start = trace.indexOf(blockName) - tagsBeforeName;
  const blockHead = trace.subarray(start, start + tagsBeforeName + blockName.length + 1);
  const blocks = readBlocks(trace, start);
  const ticks = blocks.flat().map((event) => event.readBigInt64LE(ticksAt));
  const lengthTicks = ticks.reduce((a, b) => (a > b ? a : b)) - ticks.reduce((a, b) => (a < b ? a : b));

  yield trace.subarray(0, start);
  for (let round = 0, written = start; round < times; round++) {
    for (const events of blocks) {
      const copies = events
        .filter((event) => !round || event.readUInt32LE(metadataIdAt))
        .map((event) => Buffer.from(event));
      for (const copy of copies)
        copy.writeBigInt64LE(copy.readBigInt64LE(ticksAt) + BigInt(round) * lengthTicks, ticksAt);
      const content = Buffer.concat(copies);
      const sizeAndPadding = Buffer.alloc(4 + (-(written + blockHead.length) & 3));
      sizeAndPadding.writeUInt32LE(content.length);
      const block = Buffer.concat([blockHead, sizeAndPadding, content, Buffer.of(endOfObject)]);
      written += block.length;
      yield block;
    }
  }
  yield Buffer.of(endOfFile);
}

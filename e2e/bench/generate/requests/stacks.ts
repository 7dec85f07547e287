import { pack } from '../serialized.ts';
import { eventTypes } from './event-types.ts';
import { noActivity, type TraceWriter } from './trace-writer.ts';

const methodBytes = 256;
const addressOf = (method: number): bigint => BigInt(0x10000 + method * methodBytes);

/** A stack, and those that were made from it. Frames are spelled `Module!Type::Method`, outermost first. */
export class Stack {
  private readonly callees = new Map<string | string[], Stack>();
  private writtenId = 0;

  constructor(
    private readonly methods: Methods,
    private readonly addresses: bigint[] = [],
  ) {}

  /** A list is remembered by its identity, so pass the same one each time. */
  calling(frames: string | string[]): Stack {
    let callee = this.callees.get(frames);
    if (!callee) {
      const added = [frames].flat().map((frame) => this.methods.addressIn(frame));
      this.callees.set(frames, (callee = new Stack(this.methods, [...added.reverse(), ...this.addresses])));
    }
    return callee;
  }

  get id(): number {
    return (this.writtenId ||= this.methods.writer.stackId(this.addresses));
  }
}

/** Gives each frame an address, and names them all at the end. */
export class Methods {
  private readonly numbers = new Map<string, number>();

  constructor(readonly writer: TraceWriter) {}

  addressIn(frame: string): bigint {
    if (!this.numbers.has(frame)) this.numbers.set(frame, this.numbers.size);
    return addressOf(this.numbers.get(frame) as number) + 16n;
  }

  writeRundown(thread: number, timeNs: number): void {
    const place = { thread, timeNs, stack: 0, activity: noActivity };
    const modules: string[] = [];
    for (const [frame, number] of this.numbers) {
      const [module, type, method] = frame.split(/!|::/);
      if (!modules.includes(module)) modules.push(module);
      const ids = pack(BigInt(number), BigInt(modules.indexOf(module) + 1));
      const payload = pack(ids, addressOf(number), methodBytes, 0, 0, type, method, 'instance void  ()');
      this.writer.add({ ...place, type: eventTypes.method, payload });
    }
    for (const [index, module] of modules.entries()) {
      const payload = pack(BigInt(index + 1), 0n, 0n, `/app/${module}.dll`);
      this.writer.add({ ...place, type: eventTypes.module, payload });
    }
    this.writer.add({ ...place, type: eventTypes.rundownEnd, payload: pack() });
  }
}

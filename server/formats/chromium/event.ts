import { Words, type JsonReader } from '../text/json-reader.ts';
import type { NameTable } from '../text/name-table.ts';

const eventKeys = new Words(['name', 'cat', 'ph', 'ts', 'pid', 'tid', 'sf', 'dur', 'tdur', 'args']);
const phases = new Words(['B', 'E', 'X', 'M', 'P', 'b', 'S']);
const categories = new Words(['sampleEvent']);
const argumentKeys = new Words(['name']);

/** The number of '' in a Trace Event file's name table. */
export const noName = 0;

/** One event or sample, read into the same object each time. Names and ids are numbers in `names`. */
export class ChromiumEvent {
  phase: (typeof phases.all)[number] | '' = '';
  name = noName;
  pid = noName;
  tid = noName;
  stackFrame = noName;
  /** `args.name`, where the event may be metadata. */
  nameArgument = '';
  ts = NaN;
  duration = NaN;
  /** TraceEvent's mark on the B and E events that it makes from samples. */
  isSampleEvent = false;

  constructor(
    private readonly json: JsonReader,
    private readonly names: NameTable,
  ) {}

  read(): void {
    const { json, names } = this;
    this.phase = this.nameArgument = '';
    this.name = this.pid = this.tid = this.stackFrame = noName;
    this.ts = this.duration = NaN;
    this.isSampleEvent = false;
    let threadDuration = NaN;
    for (let more = json.enterObject(); more; more = json.nextMember()) {
      const key = json.key(eventKeys);
      if (json.skipNull()) continue;
      if (key === 'name') this.name = json.nameIn(names);
      else if (key === 'cat' && json.isAtString()) this.isSampleEvent = json.word(categories) !== '';
      else if (key === 'ph') this.phase = json.word(phases);
      else if (key === 'ts') this.ts = json.number();
      else if (key === 'pid') this.pid = json.nameIn(names);
      else if (key === 'tid') this.tid = json.nameIn(names);
      else if (key === 'sf') this.stackFrame = json.nameIn(names);
      else if (key === 'dur') this.duration = json.number();
      else if (key === 'tdur') threadDuration = json.number();
      else if (key === 'args' && json.isAtObject()) this.readArguments();
      else json.skipValue();
    }
    if (Number.isNaN(this.duration)) this.duration = threadDuration;
  }

  private readArguments(): void {
    const { json } = this;
    const mayBeMetadata = this.phase === 'M' || this.phase === '';
    for (let more = json.enterObject(); more; more = json.nextMember()) {
      if (json.key(argumentKeys) !== '' && mayBeMetadata && json.isAtString()) this.nameArgument = json.string();
      else json.skipValue();
    }
  }
}

import type { DotflameError } from '../../contract/errors.ts';
import { checkLimit, limits } from '../../model/limits.ts';
import { Words, type JsonReader } from '../text/json-reader.ts';
import type { NameTable } from '../text/name-table.ts';
import type { RawStacks } from '../text/parsed-file.ts';
import { damaged, truncatedBefore } from '../text/problems.ts';
import { noName } from './event.ts';

const frameKeys = new Words(['name', 'category', 'parent']);

/** Frames are known by an event's name or by an id in `stackFrames`; the lowest bit of their number says which. */
export const frameOfName = (name: number): number => name * 2;
export const frameOfId = (id: number): number => id * 2 + 1;

/** A Trace Event file's `stackFrames`. */
export class StackFrames {
  /** What TraceEvent's events call each id: the name without its module. */
  private readonly eventNames = new Map<number, number>();
  private readonly listed = new Map<number, { name: number; category: number; parent: number }>();
  private readonly stackOfId = new Map<number, { node: number; depth: number }>([[noName, { node: 0, depth: 0 }]]);

  constructor(private readonly names: NameTable) {}

  read(json: JsonReader): void {
    for (let more = json.enterObject(); more; more = json.nextMember()) {
      const id = json.keyIn(this.names);
      const frame = { name: noName, category: noName, parent: noName };
      for (let next = json.enterObject(); next; next = json.nextMember()) {
        const key = json.key(frameKeys);
        if (key === '') json.skipValue();
        else if (!json.skipNull()) frame[key] = json.nameIn(this.names);
      }
      this.listed.set(id, frame);
    }
  }

  /** For a file that ends before its table does. */
  noteEventName(id: number, name: number): void {
    if (!this.eventNames.has(id)) this.eventNames.set(id, name);
  }

  lacksModules(): boolean {
    return [...this.eventNames.keys()].some((id) => !this.listed.has(id));
  }

  textOf(frame: number): string {
    const id = frame >> 1;
    if (frame === frameOfName(id)) return this.names.textOf(id);
    const { name = this.eventNames.get(id) ?? noName, category = noName } = this.listed.get(id) ?? {};
    // Only TraceEvent's categories are modules.
    const hasModule = category !== noName && this.eventNames.has(id);
    return (hasModule ? `${this.names.textOf(category)}!` : '') + this.names.textOf(name);
  }

  /** The node of a sample's stack, found by following `parent`. */
  nodeOf(id: number, stacks: RawStacks, isTruncated: boolean): number {
    const unresolved = new Set<number>();
    let stack = this.stackOfId.get(id);
    for (; !stack; stack = this.stackOfId.get(id)) {
      const frame = this.listed.get(id);
      if (!frame) throw this.missing(id, isTruncated);
      if (unresolved.has(id)) throw damaged('a stack frame is its own ancestor');
      unresolved.add(id);
      id = frame.parent;
    }
    for (const inner of [...unresolved].reverse()) {
      stack = { node: stacks.child(stack.node, frameOfId(inner)), depth: stack.depth + 1 };
      checkLimit(stack.depth, limits.depth);
      this.stackOfId.set(inner, stack);
    }
    return stack.node;
  }

  private missing(id: number, isTruncated: boolean): DotflameError {
    if (isTruncated) return truncatedBefore('the names of its frames');
    return damaged(
      `it uses the stack frame ${JSON.stringify(this.names.textOf(id).slice(0, 40))} but does not list it`,
    );
  }
}

import type { Problem } from '../../contract/schemas/basics.ts';
import type { Description } from '../../contract/schemas/summary.ts';
import { RowsBuilder } from '../../model/builders.ts';
import { checkLimit, limits } from '../../model/limits.ts';
import { TreeBuilder } from '../../model/tree-builder.ts';

/** A speedscope profile, or a Trace Event thread. */
export interface Track {
  name: string;
  threadId?: string;
  /** From the file's unit to the profile's; 0 leaves the track out. */
  scale: number;
}

/** Stacks over the file's own frame numbers, because names and units may come last in the file. */
export class RawStacks {
  readonly tree = new TreeBuilder();
  /** A row's thread is the number of its track. */
  readonly rows = new RowsBuilder();

  child(parent: number, frame: number): number {
    const node = this.tree.child(parent, frame);
    checkLimit(node, limits.nodes);
    return node;
  }
}

/** What a reader found, before its frames have a meaning. */
export interface ParsedFile {
  description: Description;
  stacks: RawStacks;
  tracks: Track[];
  frameText(frame: number): string;
  /** The trace's start in the file's clock; absent where rows have no times. */
  originMs?: number;
  /** The file names TraceEvent, the library behind dotnet-trace and PerfView, as its exporter. */
  isFromTraceEvent?: boolean;
  warnings: Problem[];
}

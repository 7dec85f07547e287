import type { Thread } from '../../model/dataset.ts';
import { checkLimit, limits } from '../../model/limits.ts';
import type { CallTree } from './call-tree.ts';
import { parsePseudoFrame, parseThreadName } from './frame-text.ts';
import type { ParsedFile, Track } from './parsed-file.ts';

interface Named {
  id?: string;
  name: string;
}

function nameOfTrack({ name, threadId }: Track): Named {
  // Such a name would carry a command line.
  if (parsePseudoFrame(name)?.role === 'process') return { id: threadId, name: '' };
  return parseThreadName(name) ?? { id: threadId, name };
}

/** A track is one thread, unless its stacks carry several thread frames. Threads without rows are left out. */
export class ThreadTable {
  private readonly found: Named[] = [];
  private readonly numbers = new Map<string, number>();
  /** The thread frame of each track that has just one; null where it has several. */
  private readonly soleThreadFrame: (Named | null | undefined)[];
  private last = { track: -1, grouping: -1, thread: -1 };

  constructor(
    private readonly parsed: ParsedFile,
    private readonly callTree: CallTree,
  ) {
    const { rows } = parsed.stacks;
    const sole: (Named | null | undefined)[] = (this.soleThreadFrame = parsed.tracks.map(() => undefined));
    for (let row = 0; row < rows.size; row++) {
      const { thread } = callTree.groupings[callTree.groupingOf[rows.node[row]]];
      const known = sole[rows.thread[row]];
      if (thread && known !== null) sole[rows.thread[row]] = known && known.id !== thread.id ? null : thread;
    }
  }

  threadOf(track: number, grouping: number): number {
    if (track === this.last.track && grouping === this.last.grouping) return this.last.thread;
    const frame = this.callTree.groupings[grouping].thread ?? this.soleThreadFrame[track];
    const key = `${track} ${frame?.id}`;
    let thread = this.numbers.get(key);
    if (thread === undefined) {
      thread = this.found.push(frame ?? nameOfTrack(this.parsed.tracks[track])) - 1;
      checkLimit(this.found.length, limits.threads);
      this.numbers.set(key, thread);
    }
    this.last = { track, grouping, thread };
    return thread;
  }

  /** A thread without an id takes its place in the file, and a repeated id gets a suffix. */
  threads(): Thread[] {
    const taken = new Set<string>();
    return this.found.map(({ id, name }, index) => {
      let unique = id ?? String(index + 1);
      while (taken.has(unique)) unique += `-${index + 1}`;
      taken.add(unique);
      return { id: unique, name };
    });
  }
}

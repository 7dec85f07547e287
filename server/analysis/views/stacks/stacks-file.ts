import { stacksFormat, type StacksFile } from '../../../contract/schemas/stacks.ts';
import { judgeThreads } from '../../../dotnet/thread-waits.ts';
import type { Dataset } from '../../../model/dataset.ts';
import type { ThreadStacks } from '../../../model/thread-stacks.ts';
import { memoize } from '../../support/memo.ts';

export const noStacks: ThreadStacks = { source: 'attach', threads: [], awaiting: [], resources: [] };

/** A dataset's stacks as `stacks --json` prints them, with each thread's state. */
export const stacksFileOf = memoize(
  ({ stacks = noStacks, tree, functions, description, warnings }: Dataset): StacksFile => {
    const texts: string[] = [];
    const textOf = (fn: number): string =>
      (texts[fn] ??=
        (functions.module[fn] && `${functions.module[fn]}!`) + functions.name[fn] + functions.signature[fn]);
    function withFrames<Stack extends { node: number }>({
      node,
      ...rest
    }: Stack): Omit<Stack, 'node'> & { frames: string[] } {
      const frames: string[] = [];
      for (let at = node; at > 0; at = tree.parent[at]) frames.push(textOf(tree.fn[at]));
      return { ...rest, frames };
    }
    const { source, pauseMs, resources, crash, failures } = stacks;
    const { program, processId, runtime, startedAt: takenAt } = description;
    return {
      ...{ format: stacksFormat, version: 1, program, processId, runtime, takenAt, source, pauseMs, warnings },
      ...judgeThreads({
        threads: stacks.threads.map(withFrames),
        awaiting: stacks.awaiting.map(withFrames),
        resources,
      }),
      crash: crash && { ...crash, exceptions: crash.exceptions.map(withFrames) },
      failures: failures?.map(withFrames),
    };
  },
);

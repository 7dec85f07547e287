import { formatMs, plural } from '../../../contract/format.ts';
import { Context } from '../../states/stack-context.ts';
import { blameRows } from '../blame.ts';
import type { Rule } from '../evidence.ts';

export const poolStarvation: Rule = (evidence) => {
  const { contexts, rows, runtime, durationMs } = evidence;
  const { starvations, mostThreads } = runtime.threadPool;
  if (!starvations) return undefined;
  const blamed = blameRows(
    evidence,
    evidence.blockedRows.filter((row) => contexts[rows.node[row]] & Context.inWork),
  );
  const holder = blamed && blamed.value >= durationMs / 2 ? blamed : undefined;
  // The pool also reports it once in a while on a busy machine, or while a program starts.
  if (!holder && starvations < 3) return undefined;
  const title = `The thread pool starved ${plural(starvations, 'time')}, and grew to ${plural(mostThreads, 'thread')}`;
  return {
    kind: 'starvation',
    title: holder ? `${title}; ${holder.label} blocks pool threads for ${formatMs(holder.value)}` : title,
    advice: `Work queued while every pool thread was taken: ${holder ? 'await where they now block' : 'give long work a thread of its own'}.`,
    link: holder ? { state: 'blocked', focus: holder.key } : { view: 'runtime' },
    severity: 0.15,
  };
};

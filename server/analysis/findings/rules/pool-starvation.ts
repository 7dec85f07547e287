import { formatMs, plural } from '../../../contract/format.ts';
import { findPoolQueue } from '../../views/overview/pool-queue.ts';
import { Context } from '../../derive/states/stack-context.ts';
import { blameRows, weightOf } from '../blame.ts';
import type { Rule } from '../evidence.ts';

export const poolStarvation: Rule = (evidence) => {
  const { dataset, contexts, rows, running, runtime, durationMs } = evidence;
  const { starvations, mostThreads } = runtime.threadPool;
  const queue = findPoolQueue(dataset);
  if (!starvations && !queue) return undefined;
  const blocked = evidence.blockedRows.filter((row) => contexts[rows.node[row]] & Context.inWork);
  const blamed = blameRows(evidence, blocked);
  const holder = blamed && blamed.value >= durationMs / 2 ? blamed : undefined;
  // Where the threads mostly run, a long queue is only a lot of work.
  const heldUp = weightOf(evidence, blocked) > Math.max(durationMs / 2, running.inclusive[0]) ? queue : undefined;
  // The pool also reports it once in a while on a busy machine, or while a program starts.
  if (!heldUp && starvations < (holder ? 1 : 3)) return undefined;
  const title = heldUp
    ? `The thread pool starved, with up to ${plural(heldUp.mostItems, 'work item')} waiting for a thread`
    : `The thread pool starved ${plural(starvations, 'time')}, and grew to ${plural(mostThreads, 'thread')}`;
  return {
    kind: 'starvation',
    title: holder ? `${title}; ${holder.label} blocks pool threads for ${formatMs(holder.value)}` : title,
    advice: `Work queued while every pool thread was taken: ${holder || heldUp ? 'await where they now block' : 'give long work a thread of its own'}.`,
    link: holder ? { state: 'blocked', focus: holder.key } : heldUp ? { state: 'blocked' } : { view: 'runtime' },
    // Just below the finding about the wait itself, which says how to mend it.
    severity: heldUp ? 0.8 : 0.15,
  };
};

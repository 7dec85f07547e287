import { formatMs } from '../../../contract/format.ts';
import { Role } from '../../../dotnet/frame-roles.ts';
import { isEntryPoint } from '../../../dotnet/method-names.ts';
import { timeRows } from '../../../model/dataset.ts';
import { classifyFrames } from '../../select/methods/roles.ts';
import { Context } from '../../derive/states/stack-context.ts';
import { markStacks } from '../../select/tree/mark-stacks.ts';
import { blameRows, threadCountOf, weightOf } from '../blame.ts';
import { comparedWithWork, servesWork, weighWait, type Evidence, type Ranked, type Rule } from '../evidence.ts';
import { rankWait } from '../routes.ts';

/** The user's method called the wait itself. One inside Parallel.For or a library is not its choice. */
export function callsDirectly({ dataset, owners, rows }: Evidence, row: number, role: number): boolean {
  const call = owners.call[rows.node[row]];
  return call > 0 && (classifyFrames(dataset)[dataset.tree.fn[call]] & role) !== 0;
}

/** How often a thread went from other code into a wait for a task. */
function countTaskWaits({ rows, owners }: Evidence, thread: number): number {
  let [count, wasWaiting] = [0, false];
  for (let row = 0; row < rows.node.length; row++) {
    if (rows.thread[row] !== thread) continue;
    const isWaiting = (owners.roles[rows.node[row]] & Role.waitsForTask) !== 0;
    if (isWaiting && !wasWaiting) count++;
    wasWaiting = isWaiting;
  }
  return count;
}

/** The main thread has to wait for the program's tasks: in Main itself, in one long call, or once for a whole job. */
function blocksMainNeedlessly(evidence: Evidence, rows: number[]): number[] {
  const { dataset, owners, durationMs } = evidence;
  const isEntry = (fn: number): boolean => fn > 0 && isEntryPoint(dataset.functions.name[fn]);
  const onMain = rows.filter((row) => {
    const node = evidence.rows.node[row];
    return isEntry(owners.outermost[node]) && !isEntry(owners.method[node]);
  });
  if (!onMain.length || weightOf(evidence, onMain) >= durationMs * 0.75) return [];
  // A format without times has one row for all calls.
  return !timeRows(dataset).startMs || countTaskWaits(evidence, evidence.rows.thread[onMain[0]]) >= 3 ? onMain : [];
}

function blameMethod(evidence: Evidence): Ranked | undefined {
  const waits = evidence.blockedRows.filter((row) => callsDirectly(evidence, row, Role.waitsForTask));
  // A thread of its own that blocks on a task holds up nobody, and is how a consumer reads a channel.
  const harmful = blameRows(evidence, [
    ...waits.filter((row) => servesWork(evidence, row)),
    ...blocksMainNeedlessly(evidence, waits),
  ]);
  const onPool = blameRows(
    evidence,
    waits.filter((row) => evidence.contexts[evidence.rows.node[row]] & Context.inWork),
  );
  const isCertain = !!harmful && !!weighWait(evidence, harmful.value);
  const blocker = isCertain ? harmful : onPool && threadCountOf(evidence, onPool.rows) > 1 ? onPool : undefined;
  if (!blocker) return undefined;
  const waitMs = weightOf(
    evidence,
    waits.filter((row) => evidence.owners.method[evidence.rows.node[row]] === blocker.fn),
  );
  const share = weighWait(evidence, waitMs);
  if (!share) return undefined;
  const title = `Sync over async: ${blocker.label} blocks on tasks for ${formatMs(waitMs)}${comparedWithWork(evidence)}`;
  return {
    kind: 'sync-over-async',
    ...(isCertain
      ? {
          title,
          advice: 'Use await in place of .Result, .Wait() or GetResult(), so that the thread is free meanwhile.',
        }
      : { title: `${title}. Its threads do nothing else, so it may only be waiting for work`, isUncertain: true }),
    subject: blocker.fn,
    link: { state: 'blocked', focus: blocker.key },
    severity: rankWait(evidence, waitMs, share),
  };
}

/** The JIT can inline a short handler into the code that ASP.NET Core generates to call it, which leaves no frame of the user's. */
function blameInlinedHandler(evidence: Evidence): Ranked | undefined {
  const { dataset, owners, rows, blockedRows } = evidence;
  const generated = Uint8Array.from(dataset.functions.name, (name) => Number(name.includes('lambda_method')));
  const inGenerated = markStacks(dataset.tree, generated);
  const waits = blockedRows.filter((row) => {
    const node = rows.node[row];
    return (
      !owners.method[node] && owners.roles[node] & Role.waitsForTask && inGenerated[node] && servesWork(evidence, row)
    );
  });
  const waitMs = weightOf(evidence, waits);
  const share = weighWait(evidence, waitMs);
  if (!share) return undefined;
  return {
    kind: 'sync-over-async',
    title: `Sync over async: a handler blocks on tasks for ${formatMs(waitMs)}${comparedWithWork(evidence)}. It was inlined into generated code, so no frame names it`,
    advice: 'Record with requests to see its route, and use await there in place of .Result, .Wait() or GetResult().',
    link: { state: 'blocked' },
    severity: rankWait(evidence, waitMs, share),
  };
}

export const syncOverAsync: Rule = (evidence) =>
  evidence.presentRoles & Role.waitsForTask ? (blameMethod(evidence) ?? blameInlinedHandler(evidence)) : undefined;

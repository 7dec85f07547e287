import type { Condition } from '../../contract/condition.ts';
import type { Step } from '../../contract/schemas/case.ts';
import type { Finding, Lead, NextCapture } from '../../contract/schemas/diagnosis.ts';
import { gives, isEnough, leadsOf, type Seen } from '../../diagnosis/case.ts';
import { findStanding } from '../../diagnosis/standstill.ts';
import { least } from '../../diagnosis/thresholds.ts';

/** `notBeforeMs` is for the second of two moments. */
export type Planned = Pick<Step, 'capture' | 'adds' | 'durationMs' | 'why'> & { notBeforeMs?: number };

export const usualBudgetMs = 60_000;

/** At the usual budget. A larger one makes them all longer. */
const lengthsMs = { look: 8000, afterSymptom: 3000, closer: 10_000, betweenHeaps: 10_000, betweenStacks: 5000 };

/** The leads to these tell a user what to type. */
const purposes: Partial<Record<NextCapture, string>> = {
  stacks: 'To see what waits and does not move.',
  requests: 'To see what is awaited.',
};

/** These can go with a leak, or with any busy program. */
const asides: Finding['kind'][] = ['gc', 'dominant-method', 'errors', 'debug-build'];

const stretch = (budgetMs: number): number => Math.max(1, budgetMs / usualBudgetMs);

/** A program that is launched may be a job, which ends before a second look. */
export const firstLook = (budgetMs: number, isLaunch: boolean): Planned => ({
  capture: 'recording',
  adds: isLaunch ? ['requests'] : undefined,
  durationMs: Math.round(Math.min(lengthsMs.look * stretch(budgetMs), budgetMs / 2)),
  why: 'To see where the time and the memory go.',
});

/** It ends soon after the symptom, so that the other captures may still meet the fault. Requests cost too much to wait with, unless they are what is slow. */
export const afterSymptom = (condition: Condition | undefined): Planned => ({
  capture: 'recording',
  adds: condition?.vital === 'latency' ? ['requests'] : [],
  durationMs: lengthsMs.afterSymptom,
  why: 'To see what led to it.',
});

/** The next capture that some finding or ledger asks for. The two of a pair lie around the recordings, so that no time is spent waiting. */
export function planNext(seen: Seen[], budgetMs: number): Planned | undefined {
  // Beside a certain cause of another kind, a little growth is not worth the time and the pauses of two heaps.
  const knows = seen.some(({ findings }) => findings.some((each) => isEnough(each) && !asides.includes(each.kind)));
  const isOfGrowth = ({ nextCapture }: Lead): boolean => nextCapture === 'heap' || nextCapture === 'longer';
  const leads = leadsOf(
    seen.map((each) => ({ ...each, unmeasured: each.unmeasured.filter((lead) => !knows || !isOfGrowth(lead)) })),
  );
  const stepsOf = (capture: Step['capture']): Seen[] => seen.filter(({ step }) => step.capture === capture);
  const askFor = (next: NextCapture): string | undefined =>
    seen.some(({ step, isOfStart }) => !isOfStart && gives(step, next))
      ? undefined
      : leads.filter(({ nextCapture }) => nextCapture === next).map(({ text }) => purposes[next] ?? text)[0];

  for (const capture of ['stacks', 'heap'] as const) {
    const why = askFor(capture);
    if (why) return { capture, why };
  }
  const wanted = (['requests', 'allocations', 'longer'] as const).filter(askFor);
  if (wanted.length) {
    // So that it can take the place of the earlier ones.
    const adds = (['requests', 'allocations'] as const).filter((each) =>
      leads.some(({ nextCapture }) => nextCapture === each),
    );
    const durationMs = Math.round((wanted.includes('longer') ? least.longerMs : lengthsMs.closer) * stretch(budgetMs));
    return { capture: 'recording', adds, durationMs, why: askFor(wanted[0]) as string };
  }
  const [heaps, stacks] = [stepsOf('heap'), stepsOf('stacks')];
  if (
    stacks.length === 1 &&
    (stacks[0].findings.some(({ nextCapture }) => nextCapture) ||
      (!knows && findStanding(seen).some(({ role }) => role === 'request')))
  ) {
    const notBeforeMs = stacks[0].step.atMs + lengthsMs.betweenStacks;
    return { capture: 'stacks', why: 'To see whether what waits has moved.', notBeforeMs };
  }
  if (heaps.length !== 1 || !heaps[0].step.file || !leads.some(({ nextCapture }) => nextCapture === 'heap'))
    return undefined;
  const notBeforeMs = heaps[0].step.atMs + lengthsMs.betweenHeaps * stretch(budgetMs);
  return { capture: 'heap', why: 'To see what has grown since the first.', notBeforeMs };
}

/** The steps of an earlier case, each no sooner than it was then. */
export const repeatNext = (earlier: Step[], seen: Seen[]): Planned | undefined =>
  earlier
    .filter(({ file }) => file)
    .map(({ capture, adds, durationMs, atMs }) => ({
      capture,
      adds,
      durationMs,
      why: 'As in the earlier case.',
      notBeforeMs: atMs,
    }))
    .at(seen.length);

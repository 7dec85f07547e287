import { standsStill } from '../contract/case-wording.ts';
import { formatBytes } from '../contract/format.ts';
import type { CaseFile, CaseFinding, Step } from '../contract/schemas/case.ts';
import type { Finding, Lead, Ledger, NextCapture } from '../contract/schemas/diagnosis.ts';
import { sumOf } from '../analysis/support/sums.ts';
import { holdsUpHost, mayNeverEnd } from './causes/hangs.ts';
import { findStanding, findStandstill, movedIn, type Waiter } from './standstill.ts';
import { least } from './thresholds.ts';

/** A step that was taken, and what it showed. A second heap's findings are those of the pair. */
export interface Seen {
  step: Step;
  findings: CaseFinding[];
  unmeasured: Lead[];
  warnings: string[];
  /** Of the stacks, and of a recording. */
  waiters?: Waiter[];
  moved?: string[];
  /** Of a recording: where it went. */
  parts?: Ledger['parts'];
  /** Such stacks have no holders, and so show no deadlock. */
  isSampled?: boolean;
  /** Of a program that was just launched. */
  isOfStart?: boolean;
}

const mostFindings = 5;

export const gives = ({ capture, adds = [], durationMs = 0 }: Step, next: NextCapture): boolean =>
  capture === next || adds.some((each) => each === next) || (next === 'longer' && durationMs >= least.longerMs);

const isAsync = ({ role }: Waiter): boolean => role !== 'thread';
const unmoved: Lead = { text: 'Some async methods were not seen to move.', nextCapture: 'requests' };
const cold: Lead = { text: 'It may still have been starting.', nextCapture: 'requests' };
/** Garbage hides a leak of a gigabyte an hour from a recording. */
const unweighed: Lead = { text: 'Only two heap snapshots show whether memory leaks.', nextCapture: 'heap' };

/** It may well be all that is wrong. */
export const isEnough = ({ kind, isUncertain, impact: { unit, share } }: Finding): boolean =>
  !isUncertain && kind !== 'jit' && unit !== 'bytes' && (unit !== 'milliseconds' || share >= least.majorShare);

/** All that the findings and the ledgers of some steps ask for. */
export const leadsOf = (seen: Seen[]): { text: string; nextCapture: NextCapture }[] =>
  seen
    .flatMap(({ findings, unmeasured }) => [
      ...findings.map(({ title, nextCapture }) => ({ text: `More may be behind this: ${title}.`, nextCapture })),
      ...unmeasured,
    ])
    // A step that takes microseconds is in no sample, but its await is recorded.
    .concat(seen.some(({ findings }) => findings.some(isCertain)) || !findStanding(seen).some(isAsync) ? [] : unmoved)
    .concat(seen.some(({ findings }) => findings.some(isEnough)) ? [] : unweighed)
    .concat(seen[0]?.isOfStart && !seen[0].findings.some(isEnough) ? cold : [])
    .flatMap(({ text, nextCapture }) => (nextCapture ? { text, nextCapture } : []));

export const whoOf = ({ type, method, title }: Finding): string =>
  type ?? method ?? title.replace(/[\d,.]+( ([µm]?s|[kMG]?B)\b)?/g, '');
export const isSameFinding = (one: Finding, other: Finding): boolean =>
  one.kind === other.kind && whoOf(one) === whoOf(other);
const isCertain = ({ isUncertain }: Finding): boolean => !isUncertain;

/** So few are ordinary traffic, unless a recording shows that they get no answer. */
const areFew = ({ kind, impact, title }: Finding): boolean =>
  kind === 'pending-work' && impact.amount < least.waiters.await && !holdsUpHost({ title });

/** One moment proves only a deadlock. A queue that is gone at the second look was passing, and one that has grown is not. */
function judgeStacks([first, second]: Seen[]): CaseFinding[] {
  if (!second) return first?.findings ?? [];
  return second.findings.flatMap((now) => {
    const then = first.findings.find((each) => isSameFinding(each, now));
    if (!then || isCertain(now)) return isCertain(now) ? now : [];
    const lasts =
      now.kind === 'deadlock' ||
      (now.kind !== 'failed-task' && !areFew(now) && now.impact.amount >= least.queueGrowth * then.impact.amount);
    const again = `${then.impact.amount} waited there ${Math.round((second.step.atMs - first.step.atMs) / 1000)} s before.`;
    const advice = now.kind === 'deadlock' ? now.advice : now.advice.replace(/This is one moment.*/, again);
    return { ...now, advice, isUncertain: !lasts };
  });
}

const isLittle = ({ impact }: Finding): boolean => impact.unit === 'bytes' && impact.amount < least.leakBytes.inCase;

/** In so short a time, a little growth may be a cache that fills. */
function withPace(growth: CaseFinding, spanMs: number): CaseFinding[] {
  if (!isCertain(growth)) return isLittle(growth) && growth.kind !== 'native-growth' ? [] : [growth];
  const pace = `If that goes on, it is ${formatBytes((growth.impact.amount * 3600_000) / spanMs)} an hour.`;
  return [{ ...growth, advice: `${pace} ${growth.advice}`, isUncertain: isLittle(growth) }];
}

/** One snapshot alone tells only of what is not alive. */
function judgeHeaps([first, second]: Seen[]): CaseFinding[] {
  const grown = second?.findings.flatMap((each) => withPace(each, second.step.atMs - first.step.atMs)) ?? [];
  const floor = least.minorShare * sumOf(grown, ({ impact }) => impact.amount);
  return [
    ...grown.filter((each) => isCertain(each) || each.impact.amount >= floor),
    ...(first?.findings.filter(
      (each) => isCertain(each) && !second?.findings.some((now) => isSameFinding(now, each)),
    ) ?? []),
  ];
}

/** A later recording has more, and is of a warmer program. What only an earlier one met may come and go. */
function judgeRecordings(recordings: Seen[]): CaseFinding[] {
  const last = recordings.at(-1)?.findings ?? [];
  const passed = recordings
    .slice(0, -1)
    .flatMap(({ findings }) => findings)
    .filter((each) => isCertain(each) && each.kind !== 'jit')
    .filter((each) => !last.some((now) => now.kind === each.kind || whoOf(now) === whoOf(each)));
  return [...last, ...passed];
}

/** Shares of different ledgers do not compare. What stops a program comes first, then what will, then what slows it. */
function rankAcross(seen: Seen[]): CaseFinding[] {
  const taken = (capture: Step['capture']): Seen[] => seen.filter(({ step }) => step.file && step.capture === capture);
  const recorded = judgeRecordings(taken('recording'));
  // Without a free pool thread no await resumes, so calls pile up everywhere.
  const isStarved = recorded.some((each) => [each, ...each.consequences].some(({ kind }) => kind === 'starvation'));
  const stacks = judgeStacks(taken('stacks')).filter(({ kind }) => !isStarved || kind !== 'pending-work');
  const answers = { stacks, heap: judgeHeaps(taken('heap')) };
  const answered = recorded.flatMap((lead) => {
    const { nextCapture: next, kind, title, query } = lead;
    if ((next !== 'stacks' && next !== 'heap') || taken(next).length < (next === 'heap' ? 2 : 1)) return lead;
    // What waited at both looks says more than that some requests had no answer.
    const mayBeUncertain = kind === 'pending-requests' && (taken(next).length > 1 || answers.stacks.some(mayNeverEnd));
    const answer =
      answers[next].find(isCertain) ??
      (mayBeUncertain
        ? answers[next].find((each) => !areFew(each) || !lead.method || each.title.includes(` ${lead.method},`))
        : undefined);
    // Two heaps see all growth, but stacks show only some of the ways to wait.
    if (!answer) return next === 'heap' && kind === 'heap-growth' ? [] : lead;
    answer.consequences = [...answer.consequences, { kind, title, query, snapshot: lead.snapshot }];
    // Saved stacks have a line, and no source.
    if (answer.sourceQuery === answer.query && answer.file === lead.file && answer.line === lead.line)
      Object.assign(answer, { sourceQuery: lead.sourceQuery, sourceSnapshot: lead.snapshot });
    return answer;
  });
  const deadlocks = answers.stacks.filter(({ kind }) => kind === 'deadlock');
  const native = answered.filter(({ kind }) => kind === 'native-growth');
  const leaks = answers.heap.filter((each) => each.kind !== 'native-growth' || isCertain(each) || !native.length);
  // A wait that a recording has timed is no second cause, and at one look any method that moves may be met.
  const timed = answered.map(({ method }) => method);
  const moving = taken('stacks').length > 1 ? [] : [...movedIn(seen)];
  const isTimed = (wait: Finding): boolean =>
    !isCertain(wait) &&
    !mayNeverEnd(wait) &&
    [...timed, ...(wait.kind === 'pending-work' ? moving : [])].some(
      (method) => method && wait.title.split(/[ ,]/).includes(method),
    );
  const waits = answers.stacks.filter((each) => !areFew(each) && !isTimed(each));
  const all = [...new Set([...deadlocks, ...leaks, ...native, ...answered, ...waits])];
  const isRefusing = all.some(({ kind }) => kind === 'errors');
  if (!all.some((each) => isCertain(each) || each.kind.startsWith('pending')))
    all.unshift(...findStandstill(seen, isRefusing));
  // Once its clients all hang, a route is in no recording.
  const tierOf = (each: Finding): number =>
    isCertain(each) ? 0 : taken('stacks').length > 1 && mayNeverEnd(each) ? 1 : isLittle(each) ? 3 : 2;
  return all.toSorted((a, b) => tierOf(a) - tierOf(b));
}

/** What each capture looks for, and the kinds of finding that it would then have. */
const suspects: [needs: NextCapture | 'recording' | 'routes', text: string, kinds: RegExp][] = [
  ['recording', 'a method that takes the processor', /dominant|recompil|logging|spinning|rare-slow|^gc$|exceptions/],
  ['recording', 'garbage collection', /^gc$|finalizer/],
  ['recording', 'exceptions', /exceptions|retries|failed/],
  ['recording', 'locks and blocked threads', /lock|sync-over|starvation|stuck|pending-work/],
  ['recording', 'too few cores', /throttled|cpu-starved/],
  ['requests', 'slow HTTP, SQL and Redis calls', /slow-|repeated|connection|blocking|pending|lock$/],
  ['routes', 'repeated calls', /slow-|repeated|lock$/],
  ['routes', 'failing routes', /errors/],
  ['stacks', 'a deadlock', /deadlock|stuck|pending-work/],
  ['heap', 'a fast leak', /growth|holder|static|event|timers|finalizer-queue|callbacks|context|weak|pinned|pool/],
];

/** Each recording has its own figure for the same gap. */
const lastOfEach = (texts: string[]): Iterable<string> =>
  new Map(texts.map((text) => [text.replace(/[\d.]+/g, ''), text])).values();

export function conclude(seen: Seen[]): Pick<CaseFile, 'findings' | 'ruledOut' | 'unseen'> {
  const steps = seen.map(({ step }) => step).filter(({ file }) => file);
  const findings = rankAcross(seen);
  const open = leadsOf(seen).filter(({ nextCapture }) => !steps.some((step) => gives(step, nextCapture)));
  // Only the user knows whether a worker's waits are meant.
  const { unmeasured = [] } = seen.findLast(({ step }) => step.capture === 'recording' && step.file) ?? {};
  const rests = unmeasured.filter(({ query, nextCapture }) => query && !nextCapture);
  const kinds = findings.flatMap((each) => [each, ...each.consequences]).map(({ kind }) => kind);
  const standing = findings.length ? [] : findStanding(seen).filter(isAsync);
  if (standing.length) kinds.push('pending-work');
  const looks = seen.flatMap(({ step: { file, capture, adds = [], routes = [] }, isSampled }) =>
    file && !isSampled ? [capture, ...adds, ...(routes.length ? ['routes'] : [])] : [],
  );
  const wasSeen = (needs: string): boolean => looks.filter((each) => each === needs).length > Number(needs === 'heap');
  return {
    findings: findings.slice(0, mostFindings),
    ruledOut: suspects.flatMap(([needs, text, its]) =>
      wasSeen(needs) && !kinds.some((kind) => its.test(kind)) ? text : [],
    ),
    unseen: [
      ...new Set([
        ...seen.flatMap(({ step }) => step.skipped ?? []),
        ...lastOfEach(open.map(({ text }) => text)),
        ...(findings.some(isCertain) ? [] : rests.map(({ text }) => text)),
        ...standing.slice(0, mostFindings).map(({ text }) => `${standsStill} ${text}.`),
        ...lastOfEach(seen.flatMap(({ warnings }) => warnings)),
        `A ${findings.some(({ impact }) => impact.unit === 'bytes') ? '' : 'slow leak, and a '}fault that did not occur in this time: --duration looks for longer, and --wait waits for one.`,
      ]),
    ],
  };
}

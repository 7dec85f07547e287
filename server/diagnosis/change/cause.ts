// What a cause of a change is, and when two are one.
import { isBeyondNoise, type Change } from '../../contract/format-change.ts';
import type { Mechanism } from '../../contract/schemas/diagnosis.ts';
import { FunctionKind } from '../../model/dataset.ts';
import { changes } from '../thresholds.ts';
import type { Line } from './difference.ts';

/** A change that is beyond its noise. With `isOverlap`, it is one in how much ran side by side. */
export interface Cause extends Change {
  /** Largest first. */
  mechanisms: Mechanism[];
  /** The user's method that answers for it, and the frames beneath that have most of it, outermost first. Shared methods. */
  owner: number;
  beneath: number[];
  isWork?: boolean;
  isAwait?: boolean;
  isHeld?: boolean;
  isOverlap?: boolean;
  /** The methods whose opposite change is part of it, and that change. */
  offsets?: { owner: number; amount: number }[];
  /** The part of its noise that remains once it is known to be real. */
  sampling: number;
}

export type Taken = Cause & { lines: Line[] };

export const amountOf = ({ before, after }: Omit<Change, 'noise'>): number => after - before;

/** A method's collections or compilations and the waiting for them are one cause, and so are a lock and the threads that it idles. */
export function joinPauses(causes: Cause[]): Cause[] {
  return causes.filter((pause) => {
    const [mechanism] = pause.mechanisms;
    const isBehind = (other: Cause): boolean =>
      pause.isOverlap
        ? mechanism === 'lock' && !other.isOverlap && other.mechanisms[0] === 'lock'
        : (mechanism === 'collecting' || mechanism === 'compiling') && !!other.isWork && other.owner === pause.owner;
    const work = !pause.isWork && causes.find((other) => isBehind(other) && amountOf(other) * amountOf(pause) > 0);
    if (work)
      Object.assign(work, {
        before: work.before + pause.before,
        after: work.after + pause.after,
        mechanisms: [...new Set([...work.mechanisms, mechanism])],
      });
    return !work;
  });
}

interface Weights {
  kinds: ArrayLike<number>;
  weigh: (lines: Line[]) => Change;
  passes: (method: number) => (line: Line) => boolean;
}

const isNewOrGone = ({ before, after }: Change): boolean =>
  Math.min(before, after) < changes.leastShare * Math.max(before, after);

/** Whether what one gained and the other lost may be the same work, in a method that was renamed, split or inlined. */
function shareWork(one: Taken, other: Taken, { kinds, weigh, passes }: Weights): boolean {
  const methodsOf = ({ owner, beneath }: Taken): number[] =>
    [owner, ...beneath].filter((fn) => kinds[fn] === FunctionKind.method);
  const goesThrough = ({ lines }: Taken, { owner }: Taken): boolean =>
    Math.abs(amountOf(weigh(lines.filter(passes(owner))))) > changes.most * Math.abs(amountOf(other));
  return (
    methodsOf(one).some((fn) => methodsOf(other).includes(fn)) || goesThrough(one, other) || goesThrough(other, one)
  );
}

/** Only what is left of a move is a cause, and it is the larger side's. The pair that cancels best comes first. */
export function joinMoves(causes: Taken[], weights: Weights): Taken[] {
  const named = causes.filter(({ owner }) => owner);
  const pairs = named
    .flatMap((one) => named.map((other) => ({ one, other, ratio: -amountOf(other) / amountOf(one) })))
    .filter(({ ratio }) => ratio > 0 && ratio <= 1)
    .sort((a, b) => b.ratio - a.ratio);
  const pair =
    pairs.find(({ one, other }) => shareWork(one, other, weights)) ??
    pairs.find(({ one, other }) => isNewOrGone(one) && isNewOrGone(other));
  if (!pair) return causes;
  const { one, other } = pair;
  const lines = [...one.lines, ...other.lines];
  const offsets = [...(one.offsets ?? []), { owner: other.owner, amount: amountOf(other) }];
  const net = { ...one, ...weights.weigh(lines), lines, offsets };
  const others = causes.filter((cause) => cause !== one && cause !== other);
  return joinMoves(isBeyondNoise(net) ? [...others, net] : others, weights);
}

import type { Runs } from '../../analysis/views/compare/runs.ts';
import type { Judgement } from '../../contract/schemas/comparison.ts';
import type { Finding } from '../../contract/schemas/diagnosis.ts';
import type { Dataset } from '../../model/dataset.ts';
import { isSameFinding } from '../case.ts';
import { diagnose } from '../diagnose.ts';

/** These are no part of the time, so they can come and go while it stays the same. */
const asides: Finding['kind'][] = ['errors', 'heap-growth', 'native-growth', 'debug-build'];

/** Those that at least half of a side's runs have. */
function usualFindings(runs: Dataset[]): Finding[] {
  const all = runs.flatMap((dataset) => diagnose(dataset).findings);
  return all.filter((finding) => {
    const alike = all.filter((other) => isSameFinding(finding, other));
    return alike[0] === finding && 2 * alike.length >= runs.length;
  });
}

/** Who owns most of the computing can change with any other method, so there the cause must be computing too. */
const isBehind = ({ mechanism }: Judgement['causes'][number], { kind }: Finding): boolean =>
  kind !== 'dominant-method' || mechanism === 'computing';

/** A finding near its threshold comes and goes between reruns. So one is new only if something grew, and gone only if something fell. */
export function compareFindings(runs: Runs, causes: Judgement['causes']): Judgement['findings'] {
  const [before, after] = [runs.before, runs.after].map(usualFindings);
  const moved = (finding: Finding, others: Finding[], direction: number): boolean =>
    !others.some((other) => isSameFinding(finding, other)) &&
    (asides.includes(finding.kind) ||
      causes.some((cause) => !cause.isNoise && direction * cause.amount > 0 && isBehind(cause, finding)));
  const added = after.filter((finding) => moved(finding, before, 1));
  return [
    ...added.map((finding) => ({ change: 'new' as const, ...finding })),
    ...before
      .filter((finding) => moved(finding, after, -1))
      .map((finding) => ({ change: 'gone' as const, ...finding })),
    ...after
      .filter((finding) => !added.includes(finding))
      .map((finding) => ({ change: 'unchanged' as const, ...finding })),
  ];
}

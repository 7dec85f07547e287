import { formatValue } from '../../../contract/format.ts';
import { howToFindOut } from '../../../contract/states.ts';
import { Role } from '../../../dotnet/frame-roles.ts';
import { FunctionKind } from '../../../model/dataset.ts';
import { Activity } from '../../derive/states/activity.ts';
import { blameRows, findRows } from '../blame.ts';
import { servesWork, type Rule } from '../evidence.ts';

export const unknownTime: Rule = (evidence) => {
  const { dataset, rows, owners, running, durationMs } = evidence;
  const { kind } = dataset.functions;
  const isNamed = (node: number): boolean => kind[dataset.tree.fn[node]] !== FunctionKind.unnamed;
  const culprit = blameRows(
    evidence,
    findRows(evidence, (row) => {
      const node = rows.node[row];
      return rows.activity[row] === Activity.unknown && isNamed(node) && !(owners.roles[node] & Role.profiles);
    }),
  );
  if (!culprit || culprit.value < Math.max(200, durationMs / 4, running.inclusive[0] / 4)) return undefined;
  return {
    kind: 'unknown-time',
    title: `${culprit.label} stays ${formatValue(culprit.value, running.metric.unit)} in native code, and this recording cannot tell whether it works or waits there`,
    advice: howToFindOut,
    isUncertain: true,
    subject: culprit.fn,
    link: { state: 'unknown', focus: culprit.key },
    // A thread that does nothing else is more likely a poll than the cause.
    severity:
      (culprit.rows.some((row) => servesWork(evidence, row)) ? 0.5 : 0.2) *
      (culprit.value / (culprit.value + running.inclusive[0])),
  };
};

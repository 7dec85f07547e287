import { formatValue, shareOf } from '../../../contract/format.ts';
import { Role } from '../../../dotnet/frame-roles.ts';
import { countCompiledRegexes } from '../../../dotnet/method-names.ts';
import { timeRows } from '../../../model/dataset.ts';
import { Activity, isRunning } from '../../derive/states/activity.ts';
import { allowForBias } from '../bias.ts';
import { blameRows, findRows, weightOf, type Culprit } from '../blame.ts';
import type { Evidence, Ranked, Rule } from '../evidence.ts';

const partsOfRun = 10;
const manyGenerated = 10;
const leastShare = 0.2;

type Rebuilder = Culprit & { rows: number[] };

/** Whether these rows come throughout the recording, and not only at a first use. */
function recurs({ dataset, durationMs }: Evidence, rows: number[]): boolean {
  const { startMs } = timeRows(dataset);
  return (
    !!startMs &&
    new Set(rows.map((row) => Math.floor((partsOfRun * startMs[row]) / durationMs))).size > partsOfRun * 0.6
  );
}

function findRebuilder(evidence: Evidence, role: number, isProven: boolean): Rebuilder | undefined {
  if (!(evidence.presentRoles & role)) return undefined;
  const { rows, owners, running, durationMs } = evidence;
  // The JIT is native code, so its time may be unknown.
  const isWork = (row: number): boolean => isRunning(rows.activity[row]) || rows.activity[row] === Activity.unknown;
  const builder = blameRows(
    evidence,
    findRows(evidence, (row) => isWork(row) && (owners.roles[rows.node[row]] & role) !== 0),
  );
  if (!builder || !(isProven || recurs(evidence, builder.rows))) return undefined;
  // New code is compiled at its first call, so the cost goes on outside the frames that build it.
  const own = findRows(evidence, (row) => isWork(row) && owners.method[rows.node[row]] === builder.fn);
  const value = weightOf(evidence, own);
  const matters =
    value >= Math.max(running.inclusive[0] * leastShare, durationMs / 20) && (isProven || builder.value >= value / 4);
  return matters ? { ...builder, value, rows: own } : undefined;
}

export const rebuiltCode: Rule = (evidence) => {
  const { running, dataset } = evidence;
  const regexCount = evidence.presentRoles & Role.buildsRegex ? countCompiledRegexes(dataset.functions.name) : 0;
  const regexBuilder = findRebuilder(evidence, Role.buildsRegex, regexCount >= manyGenerated);
  const codeBuilder = findRebuilder(evidence, Role.buildsCode, false);
  const describe = (
    { fn, key, label, value, rows }: Rebuilder,
    heading: string,
    advice: string,
    fold: string[] = [],
  ): Ranked => {
    const finding: Ranked = {
      kind: 'recompilation',
      title: `${heading} again and again, by ${label}, which takes ${formatValue(value, running.metric.unit)}`,
      advice,
      subject: fn,
      link: { focus: key, fold },
      severity: 0.2 + 0.5 * Math.min(1, shareOf(value, running.inclusive[0])),
    };
    return allowForBias(evidence, finding, rows, running.inclusive[0] * leastShare);
  };
  if (regexBuilder)
    return describe(
      regexBuilder,
      'A regular expression is compiled',
      'Build it once: keep the Regex in a static field, or use [GeneratedRegex].',
      // Each compiled expression has methods of its own, which would fill the tables.
      ['System.Text.RegularExpressions'],
    );
  return (
    codeBuilder &&
    describe(
      codeBuilder,
      'Code or serializer metadata is compiled',
      'Build the delegate, serializer or options once, and reuse it.',
    )
  );
};

import type { CaseProgram, Check } from '../../../server/testing/cases/catalog.ts';
import { recorders, type Recorder } from '../../../server/testing/cases/recorders.ts';
import { report } from '../measure.ts';
import { namesTruth, type Finding, type Score } from './score.ts';

export interface Result extends Score {
  program: CaseProgram;
  runtime: number;
  recorder: Recorder;
  check?: Check;
  findings: Finding[];
  topFive: string[];
}

const cell = (text: string): string => text.replaceAll('|', '\\|');
const quoted = ({ title, isUncertain }: Finding): string => cell(`"${title}"${isUncertain ? ' (uncertain)' : ''}`);

/** From 1, or 0 if none of the five rows names the truth. */
const rankInTopN = ({ topFive, program }: Result): number =>
  topFive.findIndex((method) => namesTruth(method, program)) + 1;

export function reportResult(result: Result): void {
  const { program, runtime, recorder, check, findings, isNamedFirst, wrong, unjudged, topFive } = result;
  const isHealthy = program.cause === null;
  const rank = rankInTopN(result);
  report(
    `\`${program.name}\`${isHealthy ? ' (healthy)' : ''}, .NET ${runtime}, by ${recorder}`,
    [
      `${isNamedFirst ? 'right' : 'MISSED'}: ${findings.length ? quoted(findings[0]) : 'no finding'}`,
      ...wrong.map((finding) => `WRONG: ${finding === findings[0] ? 'the same' : quoted(finding)}`),
      ...unjudged.map((finding) => `unjudged: ${finding === findings[0] ? 'the same' : quoted(finding)}`),
    ].join('; '),
    `topN: ${cell(topFive[0])}${isHealthy ? '' : `; the cause is ${rank ? `row ${rank}` : 'not in five rows'}`}`,
    [
      check?.holds === false && `TRUTH NOT BORNE OUT: share ${check.causeShare}, busy cores ${check.busyCores}`,
      check?.isJitQuiet === false && 'the JIT was still at work',
    ]
      .filter(Boolean)
      .join('; '),
  );
}

function reportTotal(label: string, results: Result[]): void {
  const count = (some: Result[], holds: (result: Result) => boolean): string =>
    `${some.filter(holds).length} of ${some.length}`;
  const isRight = ({ isNamedFirst }: Result): boolean => isNamedFirst;
  // topN always lists something, so it can be judged only where there is a cause.
  const withCause = results.filter(({ program }) => program.cause !== null);
  const share = results.filter(isRight).length / results.length;
  const wrong = results.flatMap((result) => result.wrong).length;
  const unjudged = results.flatMap((result) => result.unjudged).length;
  report(
    `**${label}**`,
    `named first ${count(results, isRight)} (${count(withCause, isRight)} with a cause), ${wrong} confident wrong, ${unjudged} unjudged`,
    `topN: first ${count(withCause, (each) => rankInTopN(each) === 1)}, in five rows ${count(withCause, (each) => rankInTopN(each) > 0)}`,
    `${Math.floor(100 * share)}% named first`,
    wrong === 0 && (share >= 0.9 || results[0].recorder !== 'dotflame'),
  );
}

export function reportTotals(results: Result[]): void {
  const sets = new Set(results.map(({ program }) => program.set));
  for (const recorder of recorders) {
    const recorded = results.filter((result) => result.recorder === recorder);
    for (const set of sets) {
      const inSet = recorded.filter(({ program }) => program.set === set);
      for (const runtime of new Set(inSet.map((result) => result.runtime))) {
        const onRuntime = inSet.filter((result) => result.runtime === runtime);
        reportTotal(`Set ${set}, .NET ${runtime}, by ${recorder}`, onRuntime);
      }
    }
    reportTotal(`All of these, by ${recorder}`, recorded);
  }
}

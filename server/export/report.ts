import { filterPhrases, filterProfile, type FilteredProfile } from '../analysis/filters/filtered-profile.ts';
import { collectFindings } from '../analysis/findings/findings.ts';
import { stateTotals } from '../analysis/overview/overview.ts';
import { summarize } from '../analysis/overview/summary.ts';
import { buildHotspots, type HotspotTable } from '../analysis/tables/hotspots.ts';
import { TopDownBranch, widestFirst, type Branch } from '../analysis/tree/branch.ts';
import { hotChildOf } from '../analysis/tree/call-tree.ts';
import { threadStates } from '../contract/filters.ts';
import { formatShare, formatValue, plural, shareOf } from '../contract/format.ts';
import { code, prose, table } from '../contract/markdown.ts';
import { measureLabel } from '../contract/metric-labels.ts';
import { type Query } from '../contract/query.ts';
import { describeRecording } from '../contract/recording-facts.ts';
import type { Dataset } from '../model/dataset.ts';

const limits = { warnings: 8, hotspots: 10, paths: 3, framesOfPath: 12 };

const section = (title: string, lines: string[]): string[] =>
  lines.length ? [`## ${title}\n\n${lines.join('\n')}`] : [];

function hotspotTable(profile: FilteredProfile, query: Query, which: HotspotTable): string[] {
  const { rows, total, unit } = buildHotspots(profile, query, which, { offset: 0, limit: limits.hotspots });
  const cells = rows
    .filter((row) => row[which] > 0)
    .map((row) => [
      code(row.method.displayName),
      formatValue(row[which], unit),
      formatShare(shareOf(row[which], total)),
    ]);
  return cells.length ? [table(['Method', which === 'exclusive' ? 'Own' : 'Total', 'Share'], cells)] : [];
}

/** The hot path from the root, then from the widest branches that it passed by. */
function hotPaths(profile: FilteredProfile): string[] {
  const total = profile.inclusive[0];
  const starts: { branch: Branch; above: Branch[] }[] = new TopDownBranch(profile)
    .children()
    .map((branch) => ({ branch, above: [] }));
  const lines: [share: number, text: string][] = [];
  while (lines.length < limits.paths) {
    const start = starts.sort((a, b) => widestFirst(b.branch, a.branch)).pop();
    if (!start || start.branch.inclusive < total * 0.05) break;
    const path = [...start.above];
    for (let branch: Branch | undefined = start.branch; branch;) {
      path.push(branch);
      const children: Branch[] = branch.children().sort(widestFirst);
      branch = hotChildOf(branch, children);
      for (const other of branch ? children.slice(1, limits.paths) : []) {
        if (other.inclusive >= total * 0.05) starts.push({ branch: other, above: [...path] });
      }
    }
    const names = path.slice(-limits.framesOfPath).map(({ fn }) => code(profile.methods.labelOf(fn)));
    const skipped = path.length > names.length ? [`(${plural(path.length - names.length, 'frame')})`] : [];
    lines.push([path[path.length - 1].inclusive / total, [...skipped, ...names].join(' → ')]);
  }
  return lines
    .sort((a, b) => b[0] - a[0])
    .map(([share, text], index) => `${index + 1}. ${formatShare(share)}: ${text}`);
}

/** A Markdown brief whose length does not depend on the profile's size. It holds no command line and no folder. */
export function writeReport(dataset: Dataset, query: Query): string {
  const summary = summarize(dataset);
  const profile = filterProfile(dataset, query);
  const states = stateTotals(dataset, query);
  const allTime = states.running + states.blocked + states.idle;
  const filters = filterPhrases(profile, query).map(code).join(', ');
  const measure = measureLabel(profile.metric, query.state);
  const findings = collectFindings(dataset).map(
    ({ title, advice }, index) => `${index + 1}. **${prose(title)}.** ${prose(advice)}`,
  );
  const whole: Query = { ...query, path: [] };

  const blocks = [
    `# Profile of ${code(query.snapshot.split(/[\\/]/).pop() ?? '')}`,
    prose(describeRecording(summary).join(' · ')),
    ...(allTime > 0
      ? [
          `Thread time, by the wall clock: ${threadStates.map((state) => `${formatShare(states[state] / allTime)} ${state}`).join(', ')}.`,
        ]
      : []),
    `${measure}: ${formatValue(profile.inclusive[0], profile.metric.unit)}${filters && `, with the filters ${filters}`}.`,
    ...section(
      'Warnings',
      [...profile.notices, ...summary.warnings].slice(0, limits.warnings).map(({ message }) => `- ${prose(message)}`),
    ),
    ...section('Findings', findings.length ? findings : ['None: no single cause stands out.']),
    ...section(`${measure} in the method itself`, hotspotTable(profile, whole, 'exclusive')),
    ...section(`${measure} with all that it calls`, hotspotTable(profile, whole, 'inclusive')),
    ...section('Hot paths', hotPaths(profile)),
  ];
  return `${blocks.join('\n\n')}\n`;
}

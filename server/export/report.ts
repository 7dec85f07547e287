import { TopDownBranch, widestFirst, type Branch } from '../analysis/branch.ts';
import { hotChildOf } from '../analysis/call-tree.ts';
import { findingsOf } from '../analysis/findings/findings.ts';
import { hotspotsOf, type HotspotTable } from '../analysis/hotspots.ts';
import { stateTotals } from '../analysis/overview.ts';
import { summaryOf } from '../analysis/summary.ts';
import { viewOf, type View } from '../analysis/view.ts';
import { formatShare, formatValue, plural, shareOf } from '../contract/format.ts';
import { measureLabel } from '../contract/metric-labels.ts';
import { filterNames, formatQuery, pickQuery, threadStates, type Query } from '../contract/query.ts';
import { describeRecording } from '../contract/recording-facts.ts';
import type { Profile } from '../profile/profile.ts';
import { code, prose, table } from './markdown.ts';

const limits = { warnings: 8, hotspots: 10, paths: 3, framesOfPath: 12 };

const section = (title: string, lines: string[]): string[] =>
  lines.length ? [`## ${title}\n\n${lines.join('\n')}`] : [];

function hotspotTable(view: View, query: Query, which: HotspotTable): string[] {
  const { rows, total, unit } = hotspotsOf(view, query, which, { offset: 0, limit: limits.hotspots });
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
function hotPaths(view: View): string[] {
  const total = view.inclusive[0];
  const starts: { branch: Branch; above: Branch[] }[] = new TopDownBranch(view)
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
    const names = path.slice(-limits.framesOfPath).map(({ fn }) => code(view.methods.labelOf(fn)));
    const skipped = path.length > names.length ? [`(${plural(path.length - names.length, 'frame')})`] : [];
    lines.push([path[path.length - 1].inclusive / total, [...skipped, ...names].join(' → ')]);
  }
  return lines
    .sort((a, b) => b[0] - a[0])
    .map(([share, text], index) => `${index + 1}. ${formatShare(share)}: ${text}`);
}

/** A Markdown brief whose length does not depend on the profile's size. It holds no command line and no folder. */
export function reportOf(profile: Profile, query: Query): string {
  const summary = summaryOf(profile);
  const view = viewOf(profile, query);
  const states = stateTotals(profile, query);
  const allTime = states.running + states.blocked + states.idle;
  const filters = decodeURIComponent(formatQuery({ ...pickQuery(query, filterNames), snapshot: '' }));
  const measure = measureLabel(view.metric, query.state, view.unit);
  const findings = findingsOf(profile).map(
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
    `${measure}: ${formatValue(view.inclusive[0], view.unit)}${filters && `, with the filters ${code(filters)}`}.`,
    ...section(
      'Warnings',
      [...view.notices, ...summary.warnings.map(({ message }) => message)]
        .slice(0, limits.warnings)
        .map((text) => `- ${prose(text)}`),
    ),
    ...section('Findings', findings.length ? findings : ['None: no single cause stands out.']),
    ...section(`${measure} in the method itself`, hotspotTable(view, whole, 'exclusive')),
    ...section(`${measure} with all that it calls`, hotspotTable(view, whole, 'inclusive')),
    ...section('Hot paths', hotPaths(view)),
  ];
  return `${blocks.join('\n\n')}\n`;
}

import type { Command } from 'commander';
import { formatShare, formatValue, shareOf } from '../contract/format.ts';
import { mergedPath } from '../contract/merged.ts';
import { measureLabel } from '../contract/metric-labels.ts';
import { formatPlace } from '../contract/place.ts';
import type { Query } from '../contract/query.ts';
import { linesCaveat, type Lines } from '../contract/schemas/lines.ts';
import { openForQueries } from './ask.ts';
import { addQueryOptions, queryFromOptions, refuseUnappliedFilters } from './query-options.ts';
import { addSourceOption, addSymbolsOption } from './source-options.ts';
import { alignColumns, printable } from './terminal.ts';

function asText({ subject, file, firstLine, lines, text, unit, metricInfo }: Lines, { state }: Query): string {
  const total = subject?.inclusive ?? 0;
  const byLine = new Map(lines.map((row) => [row.line, row]));
  const numbers = new Set([...byLine.keys(), ...(text?.lines.map((_, index) => text.startLine + index) ?? [])]);
  const rows = [...numbers]
    .sort((a, b) => a - b)
    .map((line) => {
      const { inclusive = 0, exclusive = 0, lastLine, callees = [] } = byLine.get(line) ?? {};
      const amounts = [formatValue(inclusive, unit), formatShare(shareOf(inclusive, total))];
      const code = text?.lines[line - text.startLine]?.replaceAll('\t', '    ');
      const calls = callees.map(({ method }) => method.label).join(', ');
      return [
        ...(inclusive ? amounts : ['', '']),
        exclusive ? formatValue(exclusive, unit) : '',
        lastLine ? `${line}-${lastLine}` : String(line),
        code === undefined ? calls : `${code}${calls && `  → ${calls}`}`,
      ];
    });
  return [
    printable(`${subject?.method.displayName}${file ? ` in ${file}:${firstLine}` : ''}`),
    `${measureLabel(metricInfo, state)}: ${formatValue(total, unit)}`,
    ...(rows.length ? ['', alignColumns([['Total', 'of it', 'Own', 'Line', text ? '' : 'Calls'], ...rows])] : []),
  ].join('\n');
}

function asJson({ subject, file, firstLine, metric, unit, lines, withoutLine, problems }: Lines): object {
  return {
    method: subject?.method.displayName,
    file: file ?? null,
    firstLine,
    metric,
    unit,
    inclusive: subject?.inclusive,
    exclusive: subject?.exclusive,
    lines: lines.map(({ line, lastLine, inclusive, exclusive, callees }) => ({
      line,
      lastLine,
      inclusive,
      exclusive,
      callees: callees.map(({ method: { displayName }, inclusive }) => ({ displayName, inclusive })),
    })),
    withoutLine,
    problems,
  };
}

async function lines(first: string, rest: string[], options: { json?: boolean }): Promise<void> {
  const [path, name] = [mergedPath([first, ...rest.slice(0, -1)]), rest[rest.length - 1]];
  const query = queryFromOptions(path, options);
  const ask = await openForQueries(path);
  const { method, others } = ask('find-method', query, { name });
  const result = ask('lines', { ...query, selected: method.key }, { withText: true });
  refuseUnappliedFilters(result.noticeDetails);
  console.log(options.json ? JSON.stringify(asJson(result), null, 2) : asText(result, query));
  const notes = [
    ...others.map(
      (other) =>
        `The name also fits ${`${other.displayName} ${formatPlace(other)}`.trim()}, whose key is ${other.key}.`,
    ),
    ...result.problems.map(({ message }) => message),
    ...(result.lines.length && result.metricInfo.unit === 'milliseconds' && !options.json ? [linesCaveat(result)] : []),
  ];
  for (const note of notes) console.error(`note: ${printable(note)}`);
  for (const { message } of ask('summary', query, {}).warnings) console.error(`warning: ${printable(message)}`);
}

export function addLinesCommand(program: Command): void {
  const command = program
    .command('lines')
    .description("print a method's weight by source line")
    .usage('[options] <snapshot...> <method>')
    .argument('<snapshot>', 'several are merged into one profile')
    .argument('<method...>', 'a name such as Cart.Total, or a key')
    .option('--json', 'print JSON')
    .action(lines);
  addQueryOptions(addSourceOption(addSymbolsOption(command)));
}

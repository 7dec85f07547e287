import * as Type from 'typebox';
import { buildLineTable } from '../analysis/views/lines/line-table.ts';
import { fileNameOf } from '../contract/place.ts';
import { filterNames, type Query } from '../contract/query.ts';
import { Lines, linesCaveat, type LineRow } from '../contract/schemas/lines.ts';
import type { Dataset } from '../model/dataset.ts';
import { readSource } from '../platform/source-files.ts';
import { sharesSource } from '../platform/source-settings.ts';
import { defineQuery } from './definition.ts';

const limits = { lines: 3000, columns: 500 };
/** A method's first line with code comes after its signature. */
const context = { before: 4, after: 1 };

function listLines(dataset: Dataset, query: Query, { withText }: { withText: boolean }): Lines {
  const { table: rows, source } = buildLineTable(dataset, query);
  const table = { ...rows, isBlurred: dataset.description.sampler === 'runtime' };
  if (!source) return table;
  const url = source.url && /^https?:\/\//i.test(source.url) ? source.url : undefined;
  const found = withText ? readSource(source.path, source.checksum, source.embedded) : undefined;
  if (!found || 'problem' in found)
    return { ...table, url, problems: [...(found ? [found.problem] : []), ...table.problems] };
  const { firstLine = 1, lastLine = 1 } = table;
  const startLine = Math.max(1, firstLine - context.before);
  const lines = found.lines.slice(startLine - 1, lastLine + context.after).slice(0, limits.lines);
  const text = { startLine, lines: lines.map((line) => line.slice(0, limits.columns)) };
  return { ...table, url, localFile: found.localFile, text };
}

function hideSource(all: Lines): Lines {
  if (sharesSource() || !all.file) return { ...all, localFile: undefined };
  const message = 'The text of the source is not shared. Whoever runs this dotflame can share it with --share-source.';
  const problems = [
    { code: 'source-private', message },
    ...all.problems.filter(({ code }) => !code.startsWith('source-')),
  ];
  return { ...all, file: fileNameOf(all.file), text: undefined, localFile: undefined, url: undefined, problems };
}

const textOf = ({ line, lastLine = line }: LineRow, text: Lines['text']): string | undefined =>
  text?.lines
    .slice(line - text.startLine, lastLine + 1 - text.startLine)
    .map((each) => each.trim())
    .join('\n');

export const lines = defineQuery({
  name: 'lines',
  description: "The selected method's weight by source line, with its text",
  needs: 'dataset',
  parameters: { withText: Type.Boolean({ default: true, description: "Read the method's text from its file" }) },
  route: { result: Lines, visitorsSee: hideSource },
  tool: {
    name: 'lines',
    description: `Where a method's weight is, by source line: its file, and each line's total, own weight and callees, heaviest first. Use it last, to find the line to edit. ${linesCaveat({})} With isBlurred, own time may belong to a line nearby.`,
    takes: [...filterNames, 'selected'],
    opens: { view: 'source' },
    pick: ({ text, lines: rows, problems, ...rest }) => ({
      ...rest,
      warnings: problems.map(({ message }) => message),
      lines: rows.toSorted((a, b) => b.inclusive - a.inclusive).map((row) => ({ ...row, text: textOf(row, text) })),
    }),
  },
  run: listLines,
});

import * as Type from 'typebox';
import { buildReport } from '../analysis/views/overview/report.ts';
import { filterNames, type Query } from '../contract/query.ts';
import { Report } from '../contract/schemas/report.ts';
import { diagnose } from '../diagnosis/diagnose.ts';
import { writeReport } from '../export/report.ts';
import type { Dataset } from '../model/dataset.ts';
import { keepsSensitive } from '../platform/sensitive.ts';
import { defineQuery } from './definition.ts';

const withMarkdown = (parts: Report): Report & { markdown: string } => ({ ...parts, markdown: writeReport(parts) });

const withoutMessages = (all: Report): Report => ({
  ...all,
  exceptions: all.exceptions && { ...all.exceptions, messages: undefined },
});

export const report = defineQuery({
  name: 'report',
  description: 'A brief, as `dotflame report` prints it, in Markdown and as data',
  needs: 'dataset',
  route: {
    result: Type.Object({ markdown: Type.String(), ...Report.properties }),
    visitorsSee: (all: Report) => withMarkdown(withoutMessages(all)),
  },
  tool: {
    name: 'report',
    description:
      'Start here. A brief of one snapshot in Markdown: its likely causes with file and line, hotspots, hot paths, requests, waits, GC and exceptions.',
    takes: filterNames,
    pick: ({ markdown }) => ({ markdown }),
  },
  run(dataset: Dataset, query: Query) {
    const all = { ...diagnose(dataset), ...buildReport(dataset, query) };
    return withMarkdown(keepsSensitive() ? all : withoutMessages(all));
  },
});

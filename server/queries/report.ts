import * as Type from 'typebox';
import { writeReport } from '../export/report.ts';
import { defineQuery } from './definition.ts';

export const report = defineQuery({
  name: 'report',
  description: 'A Markdown brief, as `dotflame report` prints it',
  needs: 'dataset',
  route: { result: Type.Object({ markdown: Type.String() }), visitorsSee: 'everything' },
  run: (dataset, query) => ({ markdown: writeReport(dataset, query) }),
});

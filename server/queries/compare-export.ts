import * as Type from 'typebox';
import { compareRuns } from '../analysis/views/compare/comparison.ts';
import { exportFormats, withoutFolders } from '../contract/export-formats.ts';
import { judgeChange } from '../diagnosis/change/judgement.ts';
import { writeComparison } from '../export/comparison.ts';
import { defineQuery } from './definition.ts';

const files = { csv: exportFormats.csv, markdown: { extension: 'md', mediaType: 'text/markdown; charset=utf-8' } };

export const compareExport = defineQuery({
  name: 'compare/export',
  description: 'A comparison as a file',
  needs: 'runs',
  parameters: { format: Type.Enum(['csv', 'markdown']) },
  route: {
    result: ({ snapshot }, { format }) => ({
      fileName: `${withoutFolders(snapshot)}.changes.${files[format].extension}`,
      mediaType: files[format].mediaType,
    }),
    visitorsSee: 'everything',
  },
  run: (runs, query, { format }) => {
    const isJudged = format === 'markdown' && !query.baseRequest;
    return writeComparison(compareRuns(runs, query), query, format, isJudged ? judgeChange(runs, query) : undefined);
  },
});

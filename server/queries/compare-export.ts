import * as Type from 'typebox';
import { compareDatasets } from '../analysis/views/compare/comparison.ts';
import { exportFormats, withoutFolders } from '../contract/export-formats.ts';
import { writeComparison } from '../export/comparison.ts';
import { defineQuery } from './definition.ts';

const files = { csv: exportFormats.csv, markdown: { extension: 'md', mediaType: 'text/markdown; charset=utf-8' } };

export const compareExport = defineQuery({
  name: 'compare/export',
  description: 'The table of a comparison as a file',
  needs: 'pair',
  parameters: { format: Type.Enum(['csv', 'markdown']) },
  route: {
    result: ({ snapshot }, { format }) => ({
      fileName: `${withoutFolders(snapshot)}.changes.${files[format].extension}`,
      mediaType: files[format].mediaType,
    }),
    visitorsSee: 'everything',
  },
  run: ([before, after], query, { format }) => writeComparison(compareDatasets(before, after, query), query, format),
});

import { posix } from 'node:path';
import * as Type from 'typebox';
import { DotflameError } from '../contract/errors.ts';
import { exportFormatNames, exportFormats, findExportFormat, type ExportFormat } from '../contract/export-formats.ts';
import { nameMerged } from '../contract/merged.ts';
import { writeExport } from '../export/write-export.ts';
import { defineQuery } from './definition.ts';

const formatList = exportFormatNames.join(', ');

function requireFormat(name: string): ExportFormat {
  const format = findExportFormat(name);
  if (!format) throw new DotflameError('usage', `There is no such export format: choose from ${formatList}.`);
  return format;
}

export const exportFile = defineQuery({
  name: 'export',
  description: 'The filtered profile as a file, as `dotflame export` writes it',
  needs: 'dataset',
  parameters: { format: Type.String({ description: `One of: ${formatList}` }) },
  route: {
    result: ({ snapshot }, { format }) => {
      const { extension, mediaType } = exportFormats[requireFormat(format)];
      return { fileName: `${posix.basename(nameMerged(snapshot))}.${extension}`, mediaType };
    },
    visitorsSee: 'everything',
  },
  run: (dataset, query, { format }) => writeExport(dataset, query, requireFormat(format)),
});

import * as Type from 'typebox';
import { exportFormatNames } from '../contract/export-formats.ts';
import { collectExportNotes } from '../export/notes.ts';
import { defineQuery } from './definition.ts';

export const exportNotes = defineQuery({
  name: 'export/notes',
  description: 'What to know about an export',
  needs: 'dataset',
  parameters: { format: Type.Enum(exportFormatNames), isStateDefault: Type.Boolean() },
  run: (dataset, query, { format, isStateDefault }) => collectExportNotes(dataset, query, format, isStateDefault),
});

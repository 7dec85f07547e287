import { findHistorySubject } from '../analysis/compare/history.ts';
import { defineQuery } from './definition.ts';

export const historySubject = defineQuery({
  name: 'history/subject',
  description: 'The selected method, in the terms by which other snapshots know it',
  needs: 'dataset',
  run: findHistorySubject,
});

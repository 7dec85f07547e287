import { findHistorySubject } from '../analysis/views/compare/history.ts';
import { defineQuery } from './definition.ts';

export const historySubject = defineQuery({
  name: 'history/subject',
  description: 'The selected method or group, as History counts it',
  needs: 'dataset',
  run: findHistorySubject,
});

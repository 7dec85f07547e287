import { measureHistoryPoint } from '../analysis/views/compare/history.ts';
import { defineQuery } from './definition.ts';

export const historyShares = defineQuery({
  name: 'history/shares',
  description: "The selected method's share in an earlier or later snapshot",
  needs: 'pair',
  run: ([other, opened], query) => measureHistoryPoint(opened, other, query),
});

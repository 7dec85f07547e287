import { Judgement } from '../contract/schemas/comparison.ts';
import { judgeChange } from '../diagnosis/change/judgement.ts';
import { defineQuery } from './definition.ts';

export const compareJudgement = defineQuery({
  name: 'compare/judgement',
  description: 'Whether it became slower or faster, and why',
  needs: 'runs',
  isSlow: true,
  firstScreen: [{}],
  route: { result: Judgement, visitorsSee: 'everything' },
  run: (runs, query): Judgement => judgeChange(runs, query),
});

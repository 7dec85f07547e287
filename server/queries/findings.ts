import { collectFindings } from '../analysis/findings/findings.ts';
import { Findings } from '../contract/schemas/insights.ts';
import { defineQuery } from './definition.ts';

export const findings = defineQuery({
  name: 'findings',
  description: 'Likely causes, most severe first',
  needs: 'dataset',
  route: { result: Findings, visitorsSee: 'everything', ignoresFilters: true },
  firstScreen: [{}],
  run: (dataset): Findings => ({ findings: collectFindings(dataset) }),
});

import { diagnose } from '../diagnosis/diagnose.ts';
import { Findings } from '../contract/schemas/diagnosis.ts';
import { defineQuery } from './definition.ts';

export const findings = defineQuery({
  name: 'findings',
  description: 'Where the time or memory went, and the causes among that, largest first',
  needs: 'dataset',
  route: { result: Findings, visitorsSee: 'everything', ignoresFilters: true },
  firstScreen: [{}],
  run: (dataset): Findings => diagnose(dataset),
});

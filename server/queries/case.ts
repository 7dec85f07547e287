import { DotflameError } from '../contract/errors.ts';
import { CaseFile } from '../contract/schemas/case.ts';
import { defineQuery } from './definition.ts';

export const diagnosed = defineQuery({
  name: 'case',
  description: 'What dotflame diagnose concluded, and from which captures',
  needs: 'dataset',
  route: { result: CaseFile, visitorsSee: 'everything', ignoresFilters: true },
  tool: {
    name: 'case',
    description:
      'What `diagnose` concluded in a snapshot of the format `case`. Its captures are the snapshots CASE/FILE.',
    takes: ['snapshot'],
  },
  run(dataset): CaseFile {
    if (dataset.case) return dataset.case;
    throw new DotflameError('usage', 'This snapshot is no case: dotflame diagnose makes one.');
  },
});

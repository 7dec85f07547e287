import { ESLint } from 'eslint';
import { expect, test } from 'vitest';
import { packageRoot } from '../platform/installation.ts';

const eslint = new ESLint({ cwd: packageRoot });

test.each([
  ['server/cli/x.ts', "export { buildGraph } from '../analysis/select/tree/graph.ts';", 'no-restricted-imports'],
  ['server/http/routes/x.ts', "export { csv } from '../../export/csv.ts';", 'no-restricted-imports'],
  ['web/flame/x.ts', "export { graph } from '../../server/queries/graph.ts';", 'no-restricted-imports'],
  ['server/analysis/x.ts', "export const isTime = (metric: string) => metric === 'time';", 'no-restricted-syntax'],
  ['web/flame/x.ts', "export const isTime = (p: Graph) => p.metricInfo.id !== 'time';", 'no-restricted-syntax'],
])('%s may not say: %s', async (filePath, code, rule) => {
  const [{ messages }] = await eslint.lintText(code, { filePath });
  expect(messages.map(({ ruleId }) => ruleId)).toEqual([rule]);
});

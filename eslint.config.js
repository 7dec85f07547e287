import js from '@eslint/js';
import svelte from 'eslint-plugin-svelte';
import { defineConfig, globalIgnores } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

/** The folders of server/ that each one may import, beside contract/. */
const mayImport = {
  contract: [],
  platform: [],
  model: ['dotnet'],
  dotnet: [],
  analysis: ['model', 'dotnet'],
  diagnosis: ['analysis', 'model', 'dotnet'],
  export: ['analysis', 'model', 'platform'],
  queries: ['export', 'diagnosis', 'analysis', 'model', 'platform'],
  formats: ['model', 'dotnet', 'platform'],
  capture: ['diagnosis', 'dotnet', 'platform'],
  library: ['formats', 'model', 'platform'],
  engine: ['capture', 'library', 'queries', 'export', 'analysis', 'dotnet', 'model', 'platform'],
  // These reach the analysis only through queries/.
  http: ['capture', 'engine', 'library', 'queries', 'platform'],
  mcp: ['capture', 'engine', 'library', 'queries', 'platform'],
  cli: ['http', 'mcp', 'capture', 'library', 'queries', 'platform'],
};
const pureLayers = ['contract', 'model', 'dotnet', 'analysis', 'diagnosis'];

const metricAgainstLiteral = ['left', 'right'].flatMap((side) => {
  const comparison = `BinaryExpression[operator=/^[!=]==$/][${side === 'left' ? 'right' : 'left'}.type='Literal']`;
  return ['name', 'property.name', 'object.name', 'object.property.name'].map((path) => ({
    selector: `${comparison}[${side}.${path}=/^(metric|metricInfo|info)$/]${path.startsWith('object') ? `[${side}.property.name='id']` : ''}`,
    message: 'A metric describes itself: read its MetricInfo instead of comparing its id.',
  }));
});

const layerRules = Object.entries(mayImport).map(([layer, allowed]) => {
  const forbidden = Object.keys(mayImport).filter((other) => ![layer, 'contract', ...allowed].includes(other));
  const patterns = [
    { regex: `^(\\.\\./)+(${forbidden.join('|')})/`, message: 'Imports go one way: see docs/architecture.md.' },
  ];
  if (pureLayers.includes(layer)) patterns.push({ regex: '^node:', message: 'This layer also runs in a browser.' });
  if (layer !== 'http') patterns.push({ regex: '^@?fastify', message: 'Only http/ knows Fastify.' });
  return {
    files: [`server/${layer}/**/*.ts`],
    ignores: ['**/*.test.ts'],
    rules: { 'no-restricted-imports': ['error', { patterns }] },
  };
});

export default defineConfig(
  globalIgnores(['dist/', 'helper-dotnet/', 'test-results/']),
  js.configs.recommended,
  typescript.configs.strict,
  svelte.configs.recommended,
  { languageOptions: { globals: { ...globals.node, ...globals.browser } } },
  { files: ['**/*.svelte', '**/*.svelte.ts'], languageOptions: { parserOptions: { parser: typescript.parser } } },
  ...layerRules,
  {
    files: ['server/**', 'web/**'],
    ignores: ['**/*.test.ts'],
    rules: { 'no-restricted-syntax': ['error', ...metricAgainstLiteral] },
  },
  {
    files: ['web/**'],
    rules: {
      'no-restricted-imports': [
        'error',
        {
          patterns: [
            { regex: '/server/(?!contract/|queries/)', message: 'The page may import only server/contract/.' },
            { regex: '/server/queries/', allowTypeImports: true, message: 'The page takes only types from queries/.' },
          ],
        },
      ],
    },
  },
  {
    // An exported page has no server, so it runs the analysis itself.
    files: ['web/offline/**'],
    rules: {
      'no-restricted-imports': [
        'error',
        {
          patterns: [
            {
              regex: `/server/(?!(${pureLayers.join('|')})/|queries/|export/(portable-profile|embedded-report)\\.ts)`,
              message: 'The offline viewer may import only what runs in a browser.',
            },
          ],
        },
      ],
    },
  },
);

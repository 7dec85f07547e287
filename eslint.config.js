import js from '@eslint/js';
import svelte from 'eslint-plugin-svelte';
import { defineConfig, globalIgnores } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

/** The folders of server/ that each one may import, beside contract/. */
const mayImport = {
  contract: [],
  platform: [],
  profile: [],
  analysis: ['profile'],
  export: ['analysis', 'profile'],
  decoders: ['profile', 'platform'],
  capture: ['platform'],
  library: ['decoders', 'profile', 'platform'],
  engine: ['library', 'export', 'analysis', 'profile', 'platform'],
  http: ['capture', 'engine', 'library', 'export', 'platform'],
  cli: ['http', 'capture', 'engine', 'library', 'export', 'analysis', 'profile', 'platform'],
};
const pureLayers = ['contract', 'profile', 'analysis'];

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
    files: ['web/**'],
    rules: {
      'no-restricted-imports': [
        'error',
        { patterns: [{ regex: '/server/(?!contract/)', message: 'The page may import only server/contract/.' }] },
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
              regex: `/server/(?!(${pureLayers.join('|')})/|export/(portable-view|embedded-report)\\.ts)`,
              message: 'The offline viewer may import only what runs in a browser.',
            },
          ],
        },
      ],
    },
  },
);

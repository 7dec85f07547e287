import { defineConfig } from 'vite';

export default defineConfig({
  root: import.meta.dirname,
  // Every command loads these, and one bundled file loads several times faster than their many modules.
  ssr: {
    noExternal: [
      'execa',
      'commander',
      'env-paths',
      'lru-cache',
      'p-limit',
      'typebox',
      'pprof-format',
      'csv-parse',
      'csv-stringify',
    ],
  },
  build: {
    ssr: true,
    target: 'node20',
    outDir: '../dist/server',
    emptyOutDir: true,
    license: { fileName: 'licenses.md' },
    rolldownOptions: {
      input: {
        dotflame: 'cli/main.ts',
        'query-worker': 'engine/worker.ts',
        'text-decoder': 'formats/text/main.ts',
        merger: 'library/merger.ts',
      },
    },
  },
});

import { defineConfig } from 'vite';
import manifest from '../package.json' with { type: 'json' };

const { dependencies } = manifest;

export default defineConfig({
  root: import.meta.dirname,
  // One bundled file loads several times faster than a package's many modules. These are loaded late, or need their files.
  ssr: {
    noExternal: true,
    external: Object.keys(dependencies).filter((name) => /fastify|modelcontext|^(open|yauzl|saxes)$/.test(name)),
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

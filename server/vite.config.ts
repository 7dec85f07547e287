import { defineConfig } from 'vite';
import manifest from '../package.json' with { type: 'json' };

const { dependencies } = manifest;

/** Node loads CommonJS in one go, and ES modules a level at a time, which costs a command 40 ms more. */
const command = {
  input: { dotflame: 'cli/main.ts' },
  output: {
    format: 'cjs',
    strict: true,
    // Exports are getters, which slow the loops over rows. None of them changes, so plain values do.
    footer: 'module.exports = { ...exports };',
    entryFileNames: '[name].js',
    chunkFileNames: 'assets/[name]-[hash].js',
    // Less text is parsed sooner. Functions keep their names, for the stack of an internal error.
    // So does `env`, by which the release test finds the settings that are read.
    minify: { compress: true, mangle: { keepNames: true, reserved: ['env'] as string[] } },
  },
} as const;

const workers = {
  input: {
    'query-worker': 'engine/worker.ts',
    'text-decoder': 'formats/text/main.ts',
    merger: 'library/merger.ts',
  },
  output: { entryFileNames: '[name].mjs', chunkFileNames: 'assets/[name]-[hash].mjs' },
};

export default defineConfig(({ mode }) => ({
  root: import.meta.dirname,
  // One bundled file loads several times faster than a package's many modules. These are loaded late, or need their files.
  ssr: {
    noExternal: true,
    external: Object.keys(dependencies).filter((name) => /fastify|modelcontext|^(open|yauzl|saxes)$/.test(name)),
  },
  build: {
    ssr: true,
    target: 'node20',
    outDir: mode === 'workers' ? '../dist/server/workers' : '../dist/server',
    emptyOutDir: true,
    license: { fileName: 'licenses.md' },
    rolldownOptions: mode === 'workers' ? workers : command,
  },
}));

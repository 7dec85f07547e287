import { svelte } from '@sveltejs/vite-plugin-svelte';
import { defineConfig } from 'vite';

export default defineConfig({
  root: import.meta.dirname,
  // Relative addresses let a reverse proxy serve the page under any sub-path.
  base: './',
  plugins: [svelte({ configFile: false })],
  build: { outDir: '../dist/web', emptyOutDir: true, license: { fileName: 'licenses.md' } },
});

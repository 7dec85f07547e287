import { availableParallelism } from 'node:os';
import { defaultExclude, defineConfig } from 'vitest/config';

export default defineConfig({
  // The limits catch hangs only: tests start real decoders on machines of any speed.
  test: {
    include: ['{server,web,e2e}/**/*.test.ts'],
    // These have a check of their own, which sets up Wine.
    exclude: [...defaultExclude, 'e2e/windows/**'],
    setupFiles: 'server/testing/vitest-setup.ts',
    globalSetup: 'server/testing/corpus-notice.ts',
    // Many tests wait for child processes. The default, one worker fewer than the cores, leaves half of two cores idle.
    maxWorkers: Math.min(8, availableParallelism() + 1),
    // Some tests record a live program, which a busy machine can spoil.
    retry: 1,
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});

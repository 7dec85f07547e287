import { defineConfig } from 'vitest/config';

export default defineConfig({
  // The limits catch hangs only: tests start real decoders on machines of any speed.
  test: {
    include: ['{server,web,e2e}/**/*.test.ts'],
    setupFiles: 'server/testing/vitest-setup.ts',
    globalSetup: 'server/testing/corpus-notice.ts',
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});

import { defineConfig } from 'vitest/config';

export default defineConfig({
  // The limits catch hangs only. Files take turns, since `ps` sees the processes of all of them.
  test: {
    include: ['e2e/windows/*.test.ts'],
    fileParallelism: false,
    reporters: 'verbose',
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});

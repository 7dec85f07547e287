import { availableParallelism } from 'node:os';
import { defaultExclude, defineConfig } from 'vitest/config';

/** These record a running program, which takes real time, and which a busy machine can spoil. So only they are retried. */
const live = [
  'server/capture/**/!(providers|counter-history|plan).test.ts',
  'server/cli/{ci-job,diagnose,disk-room,lines,monitor,push,record-*,requests-*,stacks,tutorial}.test.ts',
  'server/diagnosis/{hangs,memory,remedies}.test.ts',
  'server/formats/{dump,perf}/*.test.ts',
];
/** The few of that kind that `npm test` runs. */
const smoke = [
  'server/cli/record.test.ts',
  'server/formats/{dotnet-stack/*,text/main}.test.ts',
  'server/mcp/server.test.ts',
];

export default defineConfig({
  // The limits catch hangs only: tests start real decoders on machines of any speed.
  test: {
    projects: [
      // The tests of Windows have a check of their own, which sets up Wine.
      {
        name: 'unit',
        include: ['{server,web,e2e}/**/*.test.ts'],
        exclude: [...defaultExclude, 'e2e/windows/**', ...live, ...smoke],
      },
      { name: 'smoke', include: smoke, retry: 1 },
      { name: 'live', include: live, retry: 1 },
    ].map((project) => ({
      test: { setupFiles: 'server/testing/vitest-setup.ts', testTimeout: 180_000, hookTimeout: 180_000, ...project },
    })),
    globalSetup: 'server/testing/corpus-notice.ts',
    // Many tests wait for child processes. The default, one worker fewer than the cores, leaves half of two cores idle.
    maxWorkers: Math.min(8, availableParallelism() + 1),
  },
});

import { defineConfig } from '@playwright/test';
import { browserLaunchOptions } from './server/tasks/browser.ts';
import { firefoxLaunchOptions } from './server/tasks/firefox.ts';

/** These record a running program, which takes real time, and which a busy machine can spoil. */
const live = ['diagnose', 'heap', 'record', 'watch'].map((name) => `${name}.spec.ts`);

export default defineConfig({
  testDir: 'e2e',
  projects: [
    { name: 'e2e', testMatch: '*.spec.ts', testIgnore: ['install.spec.ts', ...live] },
    // One that needed its retry is listed as flaky.
    { name: 'live', testMatch: live, retries: 1 },
    // Installs with npm and builds from nothing, which takes minutes.
    { name: 'package', testMatch: 'install.spec.ts', workers: 1 },
    {
      name: 'firefox',
      testMatch: ['main-tasks.spec.ts', 'reach.spec.ts'],
      use: { browserName: 'firefox', launchOptions: firefoxLaunchOptions() },
    },
  ],
  timeout: 120_000,
  expect: { timeout: 20_000 },
  // A test leaves cores idle while it waits for a server or a recording.
  workers: 2,
  forbidOnly: true,
  reporter: 'list',
  use: { viewport: { width: 1440, height: 900 }, launchOptions: browserLaunchOptions() },
});

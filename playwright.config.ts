import { defineConfig } from '@playwright/test';
import { browserLaunchOptions } from './server/tasks/browser.ts';

export default defineConfig({
  testDir: 'e2e',
  testMatch: '*.spec.ts',
  timeout: 120_000,
  expect: { timeout: 20_000 },
  workers: 1,
  forbidOnly: true,
  reporter: 'list',
  use: { viewport: { width: 1440, height: 900 }, launchOptions: browserLaunchOptions() },
});

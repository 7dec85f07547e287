import type { Page } from '@playwright/test';
import { execa } from 'execa';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { callsProgram, startCalls } from '../server/testing/calls.ts';
import { dotflame, dotnet, isWindows, tempFolder, workloadDll, type Server } from '../server/testing/programs.ts';
import { rawRequest } from '../server/testing/raw-request.ts';
import { expectNoSeriousFault } from './accessibility.ts';
import { openRecordDialog, test as base, expect, methodsIn } from './fixtures.ts';

const test = base.extend<{ workload: { pid: number; kill: () => void } }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern
  workload: async ({}, use) => {
    const workload = execa(dotnet, [workloadDll, 'hot-loop', '--seconds', '120'], { reject: false });
    await use({ pid: workload.pid as number, kill: () => workload.kill('SIGKILL') });
    workload.kill();
    await workload;
  },
});

const snapshotName = /^Workload_\d{8}_\d{6}\.nettrace$/;
const dialogOf = (page: Page) => page.getByRole('dialog', { name: 'Diagnose or record a .NET program' });
const latestOf = async (server: Server) => (await server.get('api/recording')).recording;
const requestRecording = ({ url }: Server, body: object) =>
  fetch(`${url}api/recording`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(body),
  });
const untilListed = (server: Server, pid: number) =>
  expect
    .poll(async () => (await server.get('api/processes')).processes)
    .toContainEqual(expect.objectContaining({ pid }));
const untilSampled = (server: Server) =>
  expect.poll(async () => (await latestOf(server))?.elapsedMs ?? 0).toBeGreaterThan(1500);

async function choose(page: Page, pid: number, name = 'Workload') {
  await dialogOf(page).getByRole('searchbox', { name: 'Search processes' }).fill(String(pid));
  await dialogOf(page)
    .getByRole('radio', { name: `${name} ${pid} ` })
    .check();
}

test('a recording survives a reload, stops early, and opens on the hot method', async ({ page, start, workload }) => {
  const server = await start(tempFolder());
  const dialog = dialogOf(page);
  await page.goto(server.url);
  await openRecordDialog(page);
  await dialog.getByRole('searchbox', { name: 'Search processes' }).fill('no such program');
  await expect(dialog.getByRole('button', { name: 'Start recording' })).toBeDisabled();
  // The only process that is listed needs no click.
  await dialog.getByRole('searchbox', { name: 'Search processes' }).fill(`Workload ${workload.pid} `);
  await expect(dialog.getByRole('radio', { name: `Workload ${workload.pid} ` })).toBeChecked();
  await dialog.getByLabel('For how long').selectOption('Until stopped');
  await expectNoSeriousFault(page);
  await dialog.getByRole('button', { name: 'Start recording' }).click();
  await untilSampled(server);

  await page.reload();
  await expect(dialog).toContainText(/Recording Workload.*0:\d\d, until stopped\s*[\d.]+ [kM]?B/s);
  await expectNoSeriousFault(page);
  const second = await requestRecording(server, { pid: workload.pid, preset: 'default' });
  expect([second.status, await second.text()]).toEqual([400, expect.stringContaining('is being recorded')]);
  expect((await server.get('api/snapshots')).snapshots).toEqual([]);

  await dialog.getByRole('button', { name: 'Close' }).click();
  await page.getByRole('button', { name: 'Recording…' }).click();
  await dialog.getByRole('button', { name: 'Stop and open' }).click();
  await expect(methodsIn(page, 'Exclusive').filter({ hasText: 'HotLoop.Checksum' })).toBeVisible();
  expect(readdirSync(server.folder)).toEqual([expect.stringMatching(snapshotName)]);

  await page.goBack();
  await expect(page.getByRole('link', { name: snapshotName })).toBeVisible();
  await expect(dialog).toHaveCount(0);
});

test('requests are preselected for a web server, until the user chooses', async ({ page, start, workload }) => {
  const server = await start(tempFolder());
  const service = await startCalls(callsProgram);
  try {
    const dialog = dialogOf(page);
    const preset = (name: string) => dialog.getByRole('radio', { name: new RegExp(`^${name}`) });
    await page.goto(server.url);
    await openRecordDialog(page);
    await choose(page, service.pid, 'Cases.Requests');
    await expect(preset('Slow requests')).toBeChecked();
    await choose(page, workload.pid);
    await expect(preset('High CPU')).toBeChecked();
    await dialog.getByText('Lighter recordings').click();
    await preset('Samples only').check();
    await choose(page, service.pid, 'Cases.Requests');
    await expect(preset('Samples only')).toBeChecked();

    await preset('Slow requests').check();
    await dialog.getByLabel('For how long').selectOption('Until stopped');
    await dialog.getByRole('button', { name: 'Start recording' }).click();
    await expect.poll(() => latestOf(server)).toMatchObject({ preset: 'requests', phase: 'recording' });
    await service.visit();
    await dialog.getByRole('button', { name: 'Stop and open' }).click();
    await expect.poll(async () => (await latestOf(server)).outcome?.snapshot).toBeDefined();
    const { routes } = await server.get(`api/requests?snapshot=${(await latestOf(server)).outcome.snapshot}`);
    expect(routes).toContainEqual(expect.objectContaining({ name: 'GET /busy', count: 1, errors: 1 }));
  } finally {
    await service.end();
  }
});

test('each preset ends with its duration, and all but GC hold samples', async ({ start, workload }) => {
  const server = await start(tempFolder());
  await untilListed(server, workload.pid);
  for (const preset of ['allocations', 'samples', 'gc']) {
    await requestRecording(server, { pid: workload.pid, preset, durationMs: 1000 });
    await expect.poll(() => latestOf(server)).toMatchObject({ preset, outcome: { snapshot: snapshotName } });
    const { stdout } = await dotflame(['top', join(server.folder, (await latestOf(server)).outcome.snapshot)]);
    expect(stdout.includes('HotLoop.Checksum'), preset).toBe(preset !== 'gc');
  }
});

test('a program that dies midway leaves a snapshot, and the dialog says so', async ({ page, start, workload }) => {
  const server = await start(tempFolder());
  await page.goto(server.url);
  await openRecordDialog(page);
  await choose(page, workload.pid);
  await dialogOf(page).getByRole('button', { name: 'Start recording' }).click();
  await untilSampled(server);
  workload.kill();
  await dialogOf(page).getByRole('button', { name: 'Open the snapshot' }).click();
  await expect(page.locator('.d3-flame-graph')).toBeVisible();
});

test('a process that has just ended is refused with the cause', async ({ page, start, workload }) => {
  const server = await start(tempFolder());
  await page.goto(server.url);
  await openRecordDialog(page);
  await choose(page, workload.pid);
  await page.route('**/api/processes', () => {});
  workload.kill();
  await expect
    .poll(async () => (await server.get('api/processes')).processes)
    .not.toContainEqual(expect.objectContaining({ pid: workload.pid }));
  await dialogOf(page).getByRole('button', { name: 'Start recording' }).click();
  await expect(dialogOf(page).getByRole('alert')).toContainText(`Process ${workload.pid} has ended`);
});

for (const signal of ['SIGINT', 'SIGHUP'] as const) {
  test(`a server that ends on ${signal} keeps the recording, with its method names`, async ({ start, workload }) => {
    test.skip(isWindows, 'Windows has no such signals');
    const server = await start(tempFolder());
    await untilListed(server, workload.pid);
    await requestRecording(server, { pid: workload.pid, preset: 'default' });
    await untilSampled(server);
    server.process.kill(signal);
    expect((await server.process).exitCode).toBe(0);
    const names = readdirSync(server.folder);
    expect(names).toEqual([expect.stringMatching(snapshotName)]);
    expect((await dotflame(['top', join(server.folder, names[0])])).stdout).toContain('HotLoop.Checksum');
  });
}

test('a visitor and another origin are refused every recording route', async ({ start }) => {
  const { url, shareLink, asOwner } = await start(tempFolder(), ['--share', '--host', '127.0.0.1']);
  const key = new URL(shareLink).search;
  const outsiders: Record<string, string>[] = [
    {},
    { ...asOwner, host: 'teammate.test' },
    { ...asOwner, origin: 'http://other.test' },
    { ...asOwner, 'sec-fetch-site': 'cross-site' },
  ];
  for (const route of [
    'GET processes',
    'GET recording',
    'POST recording',
    'POST recording/save',
    'POST recording/stop',
  ]) {
    const [method, path] = route.split(' ');
    for (const headers of outsiders)
      expect((await rawRequest(url, `/api/${path}${key}`, headers, method)).status, route).toBe(403);
    expect((await rawRequest(url, `/api/${path}${key}`, asOwner, method)).status, route).not.toBe(403);
  }
});

test('a request can neither launch a command nor name a file', async ({ start, workload }) => {
  const server = await start(tempFolder());
  await untilListed(server, workload.pid);
  const file = join(tempFolder(), 'written');
  const command = [process.execPath, '-e', `require('fs').writeFileSync(${JSON.stringify(file)}, '')`];
  const valid = { pid: workload.pid, preset: 'default' };
  for (const body of [
    { command, preset: 'default' },
    { ...valid, command },
    { ...valid, target: { command } },
    { ...valid, pid: command },
    { ...valid, file },
  ])
    expect((await requestRecording(server, body)).status).toBe(400);
  expect([await latestOf(server), existsSync(file), readdirSync(server.folder)]).toEqual([undefined, false, []]);
});

import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { cpSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { installed } from '../platform/installation.ts';
import { plantedLine } from '../testing/planted-lines.ts';
import { examples, helperRoot, isWindows, serve, settle, tempFolder } from '../testing/programs.ts';
import { committedRecording } from '../testing/recordings.ts';
import { withReadyWorkload } from '../testing/workload.ts';
import { answerLimits } from './compact.ts';

const folder = tempFolder();
const clients: Client[] = [];

async function connect(...flags: string[]) {
  const client = new Client({ name: 'test', version: '1' });
  const env = { ...process.env, DOTFLAME_CACHE_DIR: tempFolder() } as Record<string, string>;
  const args = [installed.command, 'mcp', folder, ...flags];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env }));
  clients.push(client);
  async function text(name: string, given: Record<string, unknown> = {}) {
    const { content, isError } = await client.callTool({ name, arguments: given });
    return `${isError ? 'Error: ' : ''}${(content[0] as { text: string }).text}`;
  }
  const call = async (name: string, given?: Record<string, unknown>) => {
    const answer = await text(name, given);
    expect(answer).not.toMatch(/^Error/);
    return JSON.parse(answer);
  };
  const names = (await client.listTools()).tools.map(({ name }) => name);
  return { names, text, call };
}

let assistant: Awaited<ReturnType<typeof connect>>;
beforeAll(async () => {
  cpSync(examples, join(folder, 'examples'), { recursive: true });
  // The Workload goes by the clock, so on a busy machine any of its lines may run longest.
  cpSync(committedRecording('lines-tiered'), join(folder, 'planted.nettrace.gz'));
  settle(folder);
  assistant = await connect('--source', helperRoot);
});
afterAll(() => Promise.all(clients.map((client) => client.close())));

test('a client goes from the list to the planted line in four calls, with the numbers of the page', async () => {
  const [{ path: snapshot }] = (await assistant.call('list_snapshots', { filter: 'planted' })).snapshots;
  expect(await assistant.text('report', { snapshot })).toMatch(/PlantedLines\.Burn.*PlantedLines\.cs:\d+/);
  const { rows } = await assistant.call('callers', { snapshot, method: 'Burn' });
  const method = rows.find((row: { method: string }) => row.method.includes('Plain')).method;
  const { lines, link } = await assistant.call('lines', { snapshot, method });
  expect(lines[0]).toMatchObject({ line: plantedLine('plain 3'), text: 'Burn(3 * unitMs); // plain 3' });

  const server = await serve(folder);
  const page = await server.get(`api/lines${new URL(link).search}`).finally(server.stop);
  expect(page.lines.find(({ line }: { line: number }) => line === lines[0].line).inclusive).toBeCloseTo(
    lines[0].inclusive,
    2,
  );
});

const service = { snapshot: 'examples/orders-service.nettrace.gz' };
const heaps = { base: 'examples/heap-before.gcdump', snapshot: 'examples/heap-after.gcdump' };

test.each([
  ['hotspots', { ...service, state: 'all', limit: 100 }],
  ['tree', service],
  ['callees', { snapshot: 'planted.nettrace.gz', method: 'Plain' }],
  ['requests', service],
  ['heap', { snapshot: heaps.snapshot }],
  ['heap_growth', heaps],
  ['why_alive', { snapshot: heaps.snapshot, type: 'System.String' }],
  ['diff', { base: 'examples/shop-service.nettrace', snapshot: 'examples/sync-over-async.nettrace' }],
])('%s is bounded, and has warnings and a link', async (name, given) => {
  const answer = await assistant.call(name, given);
  expect(JSON.stringify(answer).length).toBeLessThan(answerLimits.characters + 5000);
  expect(answer.warnings).toBeInstanceOf(Array);
  expect(new URL(answer.link).searchParams.get('snapshot')).toBe(given.snapshot);
});

test('an answer says what it left out, and a route follows from the requests', async () => {
  expect((await assistant.call('hotspots', { ...service, limit: 2 })).leftOut).toMatch(/^\d+ more rows/);
  const { routes } = await assistant.call('requests', service);
  expect((await assistant.call('route', { ...service, request: routes[0].name })).link).toContain('request=');
});

test('errors say what to try, and nothing outside the folder is read', async () => {
  const snapshot = 'planted.nettrace.gz';
  expect(await assistant.text('lines', { snapshot, method: 'Plane' })).toMatch(/^Error: .*Plane/);
  expect(await assistant.text('requests', { snapshot })).toMatch(/^Error: .*record --requests/);
  expect(await assistant.text('hotspots', { snapshot, stat: 'all' })).toMatch(/^Error: .*"stat".*state/);
  if (!isWindows) symlinkSync(join(examples, 'shop-service.nettrace'), join(folder, 'link.nettrace'));
  for (const outside of [join(examples, 'shop-service.nettrace'), '../x.nettrace', 'link.nettrace'])
    expect(await assistant.text('report', { snapshot: outside })).toMatch(/^Error/);
});

test('recording is offered only with --allow-record', async () => {
  expect(assistant.names.filter((name) => /record|diagnose/.test(name))).toEqual([]);
  const { call } = await connect('--allow-record');
  await withReadyWorkload('lines', async ({ pid }) => {
    expect((await call('list_processes')).processes.map((each: { pid: number }) => each.pid)).toContain(pid);
    const { snapshot } = await call('record', { pid, seconds: 2 });
    expect((await call('hotspots', { snapshot })).rows[0].method).toContain('Burn');
  });
  await withReadyWorkload('deadlock', async ({ pid }) => {
    const { snapshot, findings } = await call('diagnose', { pid });
    expect(findings[0].kind).toBe('deadlock');
    expect((await call('stacks', { snapshot: `${snapshot}/${findings[0].snapshot}` })).deadlocks).toHaveLength(1);
  });
});

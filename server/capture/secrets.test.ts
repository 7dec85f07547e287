import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { readFileSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { exportFormatNames } from '../contract/export-formats.ts';
import { installed } from '../platform/installation.ts';
import { callsProgram, secret } from '../testing/calls.ts';
import { recordCommand } from '../testing/cases/recorders.ts';
import { dotflame, isWindows, serve, settle, tempFolder } from '../testing/programs.ts';

// The program has the secret in an argument, exceptions, a log message, headers, tags, query strings, paths and a statement.

const folder = tempFolder();
const command = [...callsProgram, `--Password=${secret}`];
const logging = 'Microsoft-Extensions-Logging:0xF:5';
const more = `${logging},Microsoft-AspNetCore-Server-Kestrel:0:5,System.Net.Http:0:5,Microsoft.AspNetCore.Hosting:0:5`;
const route = 'GET /users/{name}/files/{path}';

/** Also in what is compressed, and in the data of an exported page. */
function holdsSecret(content: string | Uint8Array): boolean {
  const bytes = Buffer.from(content);
  if (bytes[0] === 0x1f && bytes[1] === 0x8b) return holdsSecret(gunzipSync(bytes));
  const packed = /id="report"[^>]*>([^<]+)/.exec(bytes.toString())?.[1];
  if (packed && holdsSecret(Buffer.from(packed, 'base64'))) return true;
  return bytes.includes(secret) || bytes.includes(Buffer.from(secret, 'utf16le'));
}

async function askAssistant(flags: string[], calls: [string, object][]) {
  const client = new Client({ name: 'test', version: '1' });
  const env = { ...process.env, DOTFLAME_CACHE_DIR: tempFolder() } as Record<string, string>;
  const args = [installed.command, 'mcp', folder, ...flags];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env }));
  onTestFinished(() => client.close());
  const answers: Record<string, string> = {};
  for (const { name, inputSchema } of (await client.listTools()).tools)
    for (const [file, given] of calls) {
      const all = Object.entries({ snapshot: file, base: file, method: 'Program.Main', ...given });
      const taken = all.filter(([key]) => inputSchema.required?.includes(key));
      answers[`${name} ${file}`] = JSON.stringify(
        await client.callTool({ name, arguments: Object.fromEntries(taken) }),
      );
    }
  return answers;
}

const leaking = (outputs: Record<string, string | Uint8Array>) =>
  Object.keys(outputs).filter((name) => holdsSecret(outputs[name]));

beforeAll(async () => {
  const kept = ['--requests', '--keep-sensitive'];
  await recordCommand('dotflame', command, join(folder, 'kept.nettrace'), kept);
  const theirs = [
    '--profile',
    'dotnet-sampled-thread-time,dotnet-common',
    '--providers',
    more,
    '--format',
    'speedscope',
  ];
  await recordCommand('dotnet-trace', command, join(folder, 'theirs.nettrace'), theirs);
  settle(folder);
});

test.each([
  [[]],
  [
    [
      '--requests',
      '--allocations',
      '--activity-source',
      'Shop.Jobs',
      '--counters',
      'Microsoft.AspNetCore.Hosting,System.Net.Http',
    ],
  ],
  [['--profile', 'cpu-sampling,database', '--providers', more]],
])('a recording with %j holds no secret, and only its user can read it', async (flags) => {
  const file = join(tempFolder(), 'out.nettrace');
  await recordCommand('dotflame', command, file, flags);
  const bytes = readFileSync(file);
  expect(bytes.includes(Buffer.from('System.FormatException', 'utf16le'))).toBe(true);
  expect(holdsSecret(bytes)).toBe(false);
  if (!isWindows) expect(statSync(file).mode & 0o777).toBe(0o600);
});

test.each(['kept.nettrace', 'theirs.nettrace', 'theirs.speedscope.json'])(
  'the secret in %s reaches no report, export or push',
  async (name) => {
    const file = join(folder, name);
    expect(holdsSecret(readFileSync(file))).toBe(true);
    const outputs: Record<string, string | Uint8Array> = {};
    const pyroscope = createServer((request, response) =>
      buffer(request).then((body) => {
        Object.assign(outputs, { push: body, address: request.url });
        response.end();
      }),
    );
    await new Promise<void>((resolve) => pyroscope.listen(0, '127.0.0.1', resolve));
    onTestFinished(() => void pyroscope.close());
    const commands = [
      ...[['report'], ['top'], ['requests'], ['diff', file]].flatMap((each) => [each, [...each, '--json']]),
      ['parse'],
      ...(name === 'kept.nettrace' ? [['requests', '--json', '--request', route]] : []),
      ...exportFormatNames.map((format) => ['export', '--raw', '--format', format]),
      ['export', '--service', 'shop', '--push', `http://127.0.0.1:${(pyroscope.address() as AddressInfo).port}`],
    ];
    for (const each of commands) {
      const { stdout, stderr, exitCode } = await dotflame([...each, file], { encoding: 'buffer' });
      expect(exitCode, `${each.join(' ')}: ${Buffer.from(stderr)}`).toBe(0);
      Object.assign(outputs, { [each.join(' ')]: stdout, [`${each.join(' ')}, errors`]: stderr });
    }
    expect(outputs.push.length).toBeGreaterThan(0);
    expect(leaking(outputs)).toEqual([]);
  },
);

test("the owner's page shows it, but not in the report that it copies", async () => {
  const server = await serve(folder);
  onTestFinished(server.stop);
  const routes = ['summary', 'runtime', 'requests/route', 'report', 'findings'];
  const query = new URLSearchParams({ snapshot: 'kept.nettrace', request: route });
  const answers = await Promise.all(
    routes.map(async (each) => [each, JSON.stringify(await server.get(`api/${each}?${query}`))]),
  );
  expect(leaking(Object.fromEntries(answers))).toEqual(['summary', 'runtime', 'requests/route']);
});

test('an assistant and a report get it only with --keep-sensitive', async () => {
  const calls = ['kept.nettrace', 'theirs.nettrace', 'theirs.speedscope.json'].map((file): [string, object] => [
    file,
    { request: route },
  ]);
  expect(leaking(await askAssistant([], calls))).toEqual([]);
  expect(leaking(await askAssistant(['--keep-sensitive'], calls.slice(0, 1))).sort()).toEqual([
    'report kept.nettrace',
    'route kept.nettrace',
  ]);
  expect((await dotflame(['report', '--keep-sensitive', join(folder, 'theirs.nettrace')])).stdout).toContain(secret);
});

import { zipSync } from 'fflate';
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { beforeAll, expect, test } from 'vitest';
import { dotflame, dotflameJson, examples, settle, shopStacks, writeDtp } from '../../server/testing/programs.ts';
import { jsonOf, outputOf, start, startDotflame, userFolder, windowsNode, windowsPath } from './windows.ts';

const folder = userFolder();
const dtp = join(folder, 'shop.dtp');
const trace = join(folder, 'größe 一.nettrace');

beforeAll(async () => {
  copyFileSync(join(examples, 'shop-service.nettrace'), trace);
  await writeDtp(dtp, shopStacks, '--family');
});

test('the Node under test is a Windows build', async () => {
  expect((await start([windowsNode, '-p', 'process.platform']).ended).stdout.trim()).toBe('win32');
});

test("a .nettrace has the same hot methods and times as in the host's build", async () => {
  const top = await jsonOf('top', windowsPath(trace), '--json');
  expect(top.rows).toContainEqual(expect.objectContaining({ module: 'Workload' }));
  expect(top).toEqual(await dotflameJson('top', trace, '--json'));
});

test('a .dtp family opens by a relative name in another case, with the times that were written', async () => {
  const top = JSON.parse(await outputOf(['top', '.\\SHOP.DTP', '--json'], { cwd: folder }));
  expect(top.total).toBe(1000);
  expect(top.rows[0]).toMatchObject({ name: 'System.String.Concat', exclusive: 350 });
});

test('a zipped family opens', async () => {
  const zip = join(userFolder(), 'shop.zip');
  const parts = readdirSync(folder).filter((name) => name.startsWith('shop.dtp'));
  writeFileSync(
    zip,
    zipSync(Object.fromEntries(parts.map((name) => [`run/${name}`, readFileSync(join(folder, name))]))),
  );
  expect((await jsonOf('top', windowsPath(zip), '--json')).total).toBe(1000);
});

test('text in UTF-16 with CRLF, as Windows PowerShell redirects it, opens', async () => {
  const file = join(userFolder(), 'stacks.folded');
  writeFileSync(file, '\ufeffMain;Größe 7\r\nMain;Work 3\r\n', 'utf16le');
  const { total, rows } = await jsonOf('top', windowsPath(file), '--json');
  expect([total, rows[0].name, rows[0].exclusive]).toEqual([10, 'Größe', 7]);
});

/** A gzip header names the system that wrote it, so only what is inside can be compared. */
function unpacked(format: string, bytes: Buffer) {
  const gunzip = (packed: Buffer) => gunzipSync(packed).toString('latin1');
  if (format === 'pprof') return gunzip(bytes);
  return bytes.toString('latin1').replace(/(?<=id="report">)[^<]+/, (text) => gunzip(Buffer.from(text, 'base64')));
}

test.each(['speedscope', 'chromium', 'collapsed', 'pprof', 'csv', 'svg', 'html'])(
  "export to %s writes what the host's build writes",
  async (format) => {
    const [onWindows, onHost] = [join(userFolder(), 'out'), join(userFolder(), 'out')];
    await outputOf(['export', 'shop.dtp', '--format', format, '--out', windowsPath(onWindows)], { cwd: folder });
    await dotflame(['export', 'shop.dtp', '--format', format, '--out', onHost], { cwd: folder });
    const read = (file: string) => unpacked(format, readFileSync(file));
    expect(read(onWindows)).toContain('Concat');
    expect(read(onWindows)).toBe(read(onHost));
  },
);

test('--out replaces a file, and leaves no draft', async () => {
  const target = userFolder();
  writeFileSync(join(target, 'out.csv'), 'old');
  await outputOf(['export', windowsPath(dtp), '--format', 'csv', '--out', 'out.csv'], { cwd: target });
  expect(readdirSync(target)).toEqual(['out.csv']);
  expect(readFileSync(join(target, 'out.csv'), 'utf8')).toContain('Concat');
});

test('the gate fails a slower run', async () => {
  const slower = await writeDtp(join(userFolder(), 'slower.dtp'), shopStacks.replace(' 350 ', ' 1350 '));
  const gate = ['diff', windowsPath(dtp), windowsPath(slower), '--fail-over', '10', '--json'];
  const { exitCode, stdout } = await startDotflame(gate).ended;
  expect(JSON.parse(stdout)).toMatchObject({ verdict: 'fail', total: { before: 1000, after: 2000 } });
  expect(exitCode).toBe(1);
});

test("a damaged file gets the host's message and exit code", async () => {
  const cwd = userFolder();
  writeFileSync(join(cwd, 'cut.nettrace'), readFileSync(trace).subarray(0, 40));
  settle(cwd);
  const { exitCode, stderr } = await startDotflame(['top', 'cut.nettrace'], { cwd }).ended;
  expect(exitCode).toBe(65);
  expect(stderr.trim()).toBe((await dotflame(['top', 'cut.nettrace'], { cwd })).stderr);
});

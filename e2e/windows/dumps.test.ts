import { readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { incidentsCommand } from '../../server/testing/incidents.ts';
import { dotflame, isWindows, tempFolder } from '../../server/testing/programs.ts';
import {
  jsonOf,
  outputOf,
  processesNamed,
  start,
  startDotflame,
  userFolder,
  windowsDotnet,
  windowsPath,
} from './windows.ts';

const incident = (scenario: string) => [windowsDotnet, windowsPath(incidentsCommand(10)[1]), scenario];
const folder = userFolder();
// As Task Manager names it. It too has MiniDumpWriteDump write the full memory.
const dump = join(folder, 'Incidents.DMP');

beforeAll(async () => {
  const program = start(incident('ThreadDeadlocks'), { stdin: 'pipe' });
  await program.printed(/Ready/);
  const [{ pid }] = await processesNamed('Incidents');
  await outputOf(['record', '--dump', '-p', String(pid), '-o', 'taken.dmp'], { cwd: folder });
  await program.kill();
  renameSync(join(folder, 'taken.dmp'), dump);
});

test('a dump gives the heap with its fields, and every deadlock with its line, and leaves no temporary file', async () => {
  const temporary = tempFolder();
  const env = { TMP: windowsPath(temporary) };
  const heap = JSON.parse(await outputOf(['heap', windowsPath(dump), '--why', 'Atlas', '--json'], { env }));
  expect([heap.why.subject.count, heap.warnings, readdirSync(temporary)]).toEqual([1, [], []]);
  expect(await outputOf(['stacks', windowsPath(dump)])).toMatch(
    /Poster \(\d+\) waits in \S+ \(ThreadDeadlocks.cs:38\) for the lock Ledger.journalLock that Closer/,
  );
  const { findings } = await jsonOf('report', windowsPath(dump), '--json');
  expect(findings.map(({ kind }) => kind)).toEqual(Array(7).fill('deadlock'));
});

test.skipIf(isWindows)('another system says which one the dump needs', async () => {
  expect((await dotflame(['heap', dump])).stderr).toMatch(/of \.NET 10\.\S+ on Windows x64, and only that runtime/);
});

test("a dump that lists a 32-bit program's wow64.dll is refused as one", async () => {
  const [bytes, changed] = [readFileSync(dump), join(userFolder(), 'x86.dmp')];
  bytes.write('wow64.dll', bytes.indexOf(Buffer.from('ntdll.dll', 'utf16le')), 'utf16le');
  writeFileSync(changed, bytes);
  expect((await startDotflame(['heap', windowsPath(changed)]).ended).stderr).toMatch(/Windows x86, .* 32-bit program/);
});

test('the dump of a crash, which has no record of its exception, tells the thread that crashed', async () => {
  const file = windowsPath(join(tempFolder(), 'crash.dmp'));
  const env = { DOTNET_DbgEnableMiniDump: '1', DOTNET_DbgMiniDumpType: '4', DOTNET_DbgMiniDumpName: file };
  await start(incident('Crash'), { env }).ended;
  expect(await outputOf(['stacks', file])).toMatch(
    /^Crash of Importer .*: InvalidOperationException .*, caused by FormatException in Crash.ParseRow\n/,
  );
});

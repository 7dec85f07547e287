import { execa } from 'execa';
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { Profile } from 'pprof-format';
import { beforeAll, describe, expect, test } from 'vitest';
import { toolDll } from '../testing/dotnet-tools.ts';
import { plantedLine, recordPlantedLines } from '../testing/planted-lines.ts';
import { dotflame, dotflameJson, dotnet, helperRoot, serve, tempFolder } from '../testing/programs.ts';
import { burnSource, writeProject } from '../testing/projects.ts';
import { committedRecording } from '../testing/recordings.ts';

interface Row {
  line: number;
  inclusive: number;
}

const linesOf = (file: string, method: string, ...flags: string[]) =>
  dotflameJson('lines', file, method, '--json', ...flags);
const codesOf = ({ problems }: { problems: { code: string }[] }) => problems.map(({ code }) => code);

function sharesAt(lines: Row[], comments: string[]) {
  const total = lines.reduce((sum, { inclusive }) => sum + inclusive, 0);
  return comments.map(
    (comment) => (100 * (lines.find(({ line }) => line === plantedLine(comment))?.inclusive ?? 0)) / total,
  );
}

function expectShares(lines: Row[], planted: Record<string, number>, points = 5) {
  const shares = sharesAt(lines, Object.keys(planted));
  const misses = Object.values(planted).map((share, index) => Math.abs(share - shares[index]));
  expect(Math.max(...misses), `${Object.keys(planted)} have ${shares}`).toBeLessThan(points);
}

// A call that loses its core overruns its planted time, so shares are checked on recordings from an idle machine.
test.each(['tiered', 'unoptimised', 'optimised'])(
  'calls, allocations and throws land on lines in %s code',
  async (tier) => {
    const file = committedRecording(`lines-${tier}`);
    // The Workload goes by the clock, so time without a core counts too.
    const all = ['--state', 'all'];
    const { rows } = await dotflameJson('top', file, '--json', '--inclusive', '-n', '100', ...all);
    const lambda = rows.find((row: { line?: number }) => row.line === plantedLine('lambda 3'));
    expect(lambda.file).toBe('PlantedLines.cs');
    for (const [method, body] of [
      ['Plain', 'plain'],
      ['LaterAsync', 'async'],
      [lambda.displayName, 'lambda'],
    ]) {
      const { lines } = await linesOf(file, method, ...all);
      const burning = lines.map(({ line, callees }: { line: number; callees: (Row & { displayName: string })[] }) => ({
        line,
        inclusive: callees.find(({ displayName }) => displayName.includes('Burn'))?.inclusive ?? 0,
      }));
      expectShares(burning, { [`${body} 3`]: 50, [`${body} 2`]: 33.3, [`${body} 1`]: 16.7 });
    }
    expectShares((await linesOf(file, 'PlantedLines.Steps')).lines, { iterator: 100 });
    const numbers = async (method: string, metric: string) =>
      (await linesOf(file, method, '--metric', metric)).lines.map(({ line }: Row) => line);
    expect(await numbers('PlantedLines.Allocate', 'allocations')).toEqual([plantedLine('bytes'), plantedLine('longs')]);
    expect(await numbers('PlantedLines.Check', 'exceptions')).toEqual([plantedLine('format'), plantedLine('timeout')]);
  },
);

test('an await, and the work after it, are on the line that awaited', async () => {
  const file = committedRecording('lines-awaits');
  expectShares((await linesOf(file, 'CheckOutAsync', '--metric', 'await')).lines, { 'await 3': 75, 'await 1': 25 }, 10);
  const [three, one] = sharesAt((await linesOf(file, 'CheckOutAsync')).lines, ['await 3', 'await 1']);
  expect(three).toBeGreaterThan(one);
  expect(one).toBeGreaterThan(5);
});

describe('a recording with lines', () => {
  const folder = tempFolder();
  const file = join(folder, 'a.nettrace');
  beforeAll(() => recordPlantedLines(file));

  test('has the totals of its tables, and dotnet-trace still reads it', async () => {
    const { rows } = await dotflameJson('top', file, '--json', '--inclusive');
    const plain = await linesOf(file, 'Plain');
    const sum = plain.lines.reduce((total: number, row: Row) => total + row.inclusive, plain.withoutLine.inclusive);
    expect(sum).toBeCloseTo(rows.find((row: { name: string }) => row.name.endsWith('.Plain')).inclusive, 2);
    const { stdout } = await execa(dotnet, [await toolDll('dotnet-trace'), 'report', file, 'topN', '-n', '100']);
    expect(stdout).toContain('PlantedLines.Burn');
  });

  test('gives pprof its lines, and a path only on request', async () => {
    const exported = async (...flags: string[]) => {
      const out = join(tempFolder(), 'a.pb.gz');
      await dotflame(['export', file, '--format', 'pprof', '-o', out, ...flags]);
      return Profile.decode(gunzipSync(readFileSync(out)));
    };
    const { location, stringTable } = await exported();
    expect(location.flatMap(({ line }) => line.map((each) => Number(each.line)))).toContain(plantedLine('plain 2'));
    expect(stringTable.strings.filter((text) => text.endsWith('Lines.cs'))).toEqual(['PlantedLines.cs']);
    expect((await exported('--share-source')).stringTable.strings).toContain('/_/Workload/Scenarios/PlantedLines.cs');
  });

  test.each([[[]], [['--share-source']]])('shows a visitor text and paths only with %j', async (flags) => {
    const server = await serve(folder, ['--share', '--source', helperRoot, ...flags]);
    try {
      const { rows } = await server.get('api/hotspots?snapshot=a.nettrace');
      const key = new URL(server.shareLink).searchParams.get('key');
      const asVisitor = async (route: string) =>
        (
          await fetch(`${server.url}api/${route}&snapshot=a.nettrace&key=${key}`, {
            headers: { 'x-forwarded-for': '127.0.0.2' },
          })
        ).text();
      const seen = await asVisitor(`lines?selected=${rows[0].method.key}`);
      expect(JSON.parse(seen).lines.length).toBeGreaterThan(0);
      expect(seen).not.toContain(helperRoot);
      expect([seen.includes('/_/Workload'), seen.includes('GetTimestamp() <')]).toEqual(
        Array(2).fill(flags.length > 0),
      );
      for (const route of ['report?', 'events?search=PlantedLines.cs', 'export?format=html'])
        expect(await asVisitor(route), route).not.toContain('/_/Workload');
    } finally {
      await server.stop();
    }
  });
});

test('a changed source, a stale PDB and a missing one each say so, and our own recording outlives them', async () => {
  const source = `Work.Burn(1200);\n${burnSource}`;
  const project = writeProject('Tiny', source);
  const out = join(project, 'out');
  const build = () => execa(dotnet, ['build', project, '-c', 'Release', '-o', out, '--disable-build-servers']);
  await build();
  const [ours, theirs, kept] = [join(project, 'ours.nettrace'), join(project, 'theirs.nettrace'), tempFolder()];
  const program = ['--', dotnet, join(out, 'Tiny.dll')];
  await dotflame(['record', '-o', ours, ...program]);
  await execa(dotnet, [await toolDll('dotnet-trace'), 'collect', '-o', theirs, ...program]);
  cpSync(out, join(kept, 'build'), { recursive: true });
  const ask = async (file: string, ...flags: string[]) => {
    const options = { env: { DOTFLAME_CACHE_DIR: tempFolder() } };
    const answer = JSON.parse((await dotflame(['lines', file, 'Main', '--json', ...flags], options)).stdout);
    return [answer.lines.map(({ line }: Row) => line), codesOf(answer)];
  };
  expect(await ask(theirs)).toEqual([[1], []]);
  writeFileSync(join(project, 'Program.cs'), source.replaceAll('\n', '\r\n'));
  expect(await ask(ours)).toEqual([[1], []]);

  writeFileSync(join(project, 'Program.cs'), `\n\n${source}`);
  await build();
  expect(await ask(ours)).toEqual([[1], ['source-changed']]);
  expect(await ask(theirs)).toEqual([[], ['pdb-stale']]);
  expect(await ask(theirs, '--symbols', kept)).toEqual([[1], ['source-changed']]);

  for (const name of ['out', 'obj', 'Program.cs']) rmSync(join(project, name), { recursive: true });
  expect(await ask(theirs)).toEqual([[], ['pdb-missing']]);
  expect(await ask(ours)).toEqual([[1], ['source-missing']]);
});

test('text that a PDB embeds is shown without a checkout, but not to a visitor and not in the recording', async () => {
  const embeds = '<DebugType>embedded</DebugType><EmbedAllSources>true</EmbedAllSources>';
  const project = writeProject(
    'Tiny',
    `Work.Burn(1200); // the hot line\n${burnSource}`,
    `<PropertyGroup>${embeds}</PropertyGroup>`,
  );
  const [out, folder] = [tempFolder(), tempFolder()];
  await execa(dotnet, ['build', project, '-c', 'Release', '-o', out, '--disable-build-servers']);
  rmSync(project, { recursive: true });
  const file = join(folder, 'a.nettrace');
  await dotflame(['record', '-o', file, '--', dotnet, join(out, 'Tiny.dll')]);
  expect((await dotflame(['lines', file, 'Main'])).stdout).toContain('the hot line');
  expect(readFileSync(file).includes(Buffer.from('the hot line', 'utf16le'))).toBe(false);

  const server = await serve(folder, ['--share']);
  try {
    const { rows } = await server.get('api/hotspots?snapshot=a.nettrace');
    const burn = rows.find(({ method }) => method.label.includes('Burn')).method.key;
    const key = new URL(server.shareLink).searchParams.get('key');
    const url = `${server.url}api/lines?snapshot=a.nettrace&selected=${burn}&key=${key}`;
    const seen = await (await fetch(url, { headers: { 'x-forwarded-for': '127.0.0.2' } })).json();
    expect([seen.text, codesOf(seen)]).toEqual([undefined, expect.arrayContaining(['source-private'])]);
  } finally {
    await server.stop();
  }
});

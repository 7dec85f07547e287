import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { dotflame, dotnet, tempFolder, workloadDll } from '../testing/programs.ts';
import { burnSource, writeProject } from '../testing/projects.ts';
import { openProfile } from '../testing/recordings.ts';
import { isSdkTool, launcherOf, type Launcher } from './launchers.ts';

async function recordIn(cwd: string, ...command: string[]) {
  const file = join(tempFolder(), 'out.nettrace');
  const { exitCode, stderr } = await dotflame(['record', '--propagate-exit-code', '-o', file, '--', ...command], {
    cwd,
  });
  expect({ exitCode, stderr }).toEqual({ exitCode: 0, stderr: expect.not.stringMatching(/warning|note/) });
  const { description, functions } = await openProfile(file);
  expect(functions.name).toContain('Work.Burn');
  return description.program;
}

test.each<[string, Launcher | undefined]>([
  ['dotnet run --project Shop', 'run'],
  ['"C:\\Program Files\\dotnet\\dotnet.exe"  test', 'test'],
  ['/home/a b/dotnet/dotnet -d watch run', 'watch'],
  ['dotnet shop.cs', 'run'],
  ['dotnet Shop.dll run', undefined],
  ['/usr/bin/dotnet Shop.dll --host /usr/bin/dotnet run', undefined],
  ['dotnet build', undefined],
  ['/opt/mydotnet run', undefined],
])('%s is the launcher %s', (commandLine, launcher) => expect(launcherOf(commandLine)).toBe(launcher));

test.each<[Launcher, string, boolean]>([
  ['run', '/src/Shop/bin/Debug/net10.0/Shop serve', true],
  ['run', '/usr/bin/dotnet exec /src/Shop/bin/Shop.dll', true],
  ['run', '/dotnet/dotnet /dotnet/sdk/10.0.100/MSBuild.dll /nodemode:1', false],
  ['run', '"C:\\dotnet\\sdk\\10.0.100-rc.1\\Roslyn\\bincore\\VBCSCompiler.exe" -pipename:x', false],
  ['watch', '/dotnet/dotnet run --no-build', false],
  ['test', '/dotnet/dotnet exec /dotnet/sdk/10.0.100/vstest.console.dll Tests.dll', false],
  ['test', 'C:\\src\\bin\\testhost.x86.exe --port 1', true],
  ['test', '/src/bin/Tests --server dotnettestcli --dotnet-test-pipe x', true],
])('below dotnet %s, %s is recorded: %s', async (_, commandLine, isRecorded) => {
  expect(await isSdkTool(commandLine, { hasVariable: async () => false })).toBe(!isRecorded);
});

test('dotnet run records the program, after a build that runs a .NET tool and outlasts the connect limit', async () => {
  const slowTool = `<Target Name="Tool" BeforeTargets="Build">
    <Exec Command="&quot;${dotnet}&quot; &quot;${workloadDll}&quot; hot-loop --seconds 0.1" />
    <Exec Command="&quot;${process.execPath}&quot; -e &quot;setTimeout(Object, 15000)&quot;" />
  </Target>`;
  const folder = writeProject('Shop', `Work.Burn(500);${burnSource}`, slowTool);
  expect(await recordIn(folder, dotnet, 'run')).toMatch(/^Shop/);
});

test('dotnet test records the test host', async () => {
  const packages = `<ItemGroup>
    <PackageReference Include="Microsoft.NET.Test.Sdk" Version="18.0.1" />
    <PackageReference Include="xunit" Version="2.9.3" />
    <PackageReference Include="xunit.runner.visualstudio" Version="3.1.5" />
  </ItemGroup>`;
  const source = `public class Tests { [Xunit.Fact] public void Burns() => Work.Burn(500); }${burnSource}`;
  expect(await recordIn(writeProject('Tests', source, packages), dotnet, 'test')).toMatch(/^testhost/);
});

test('a launcher that starts nothing is an error, and leaves no file', async () => {
  const cwd = tempFolder();
  expect(await dotflame(['record', '-o', cwd, '--', dotnet, 'run'], { cwd })).toMatchObject({
    exitCode: 65,
    stderr: expect.stringContaining('dotnet run ended with exit code 1 before it started the program'),
  });
  expect(readdirSync(cwd)).toEqual([]);
});

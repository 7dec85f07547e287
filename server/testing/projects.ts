import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder } from './programs.ts';

/** Writes a project of one source file, and returns its folder. `extra` goes into the project file. */
export function writeProject(name: string, source: string, extra = '') {
  const folder = join(tempFolder(), name);
  mkdirSync(folder);
  writeFileSync(join(folder, 'Program.cs'), source);
  writeFileSync(
    join(folder, `${name}.csproj`),
    `<Project Sdk="Microsoft.NET.Sdk">
      <PropertyGroup>
        <OutputType>Exe</OutputType>
        <TargetFramework>net10.0</TargetFramework>
        <ImplicitUsings>enable</ImplicitUsings>
        <InvariantGlobalization>true</InvariantGlobalization>
        <NuGetAudit>false</NuGetAudit>
      </PropertyGroup>
      ${extra}
    </Project>`,
  );
  return folder;
}

/** `Work.Burn(ms)` keeps a core busy. */
export const burnSource = `
  static class Work {
    [System.Runtime.CompilerServices.MethodImpl(System.Runtime.CompilerServices.MethodImplOptions.NoInlining)]
    public static void Burn(int ms) {
      for (long end = Environment.TickCount64 + ms; Environment.TickCount64 < end;) for (int i = 0; i < 100000; i++) { }
    }
  }`;

import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isWindows, tempFolder } from '../testing/programs.ts';
import { findDotnet } from './dotnet.ts';

const program = isWindows ? 'dotnet.exe' : 'dotnet';
const runtime = (version: string) => `shared/Microsoft.NETCore.App/${version}`;
const [old, current, withSdk, shim] = [
  [runtime('8.0.1')],
  [runtime('10.0.0')],
  [runtime('10.0.0'), 'sdk/10.0.100'],
  [],
];

function install(folders: string[]) {
  const root = tempFolder();
  writeFileSync(join(root, program), '');
  for (const folder of folders) mkdirSync(join(root, folder), { recursive: true });
  return root;
}

test.each([
  ['DOTNET_ROOT', 'runtime', current, old],
  ['DOTNET_ROOT', 'runtime', current, withSdk],
  ['PATH', 'runtime', old, current],
  ['PATH', 'runtime', old, shim],
  ['PATH', 'sdk', current, withSdk],
] as const)('%s gives the %s when DOTNET_ROOT has %j and PATH has %j', (winner, need, root, path) => {
  const env = { DOTNET_ROOT: install(root), PATH: install(path) };
  expect(findDotnet(need, env)).toBe(join(env[winner], program));
});

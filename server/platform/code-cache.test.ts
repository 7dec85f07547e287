import { execa } from 'execa';
import { cpSync, readdirSync, rmSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { builtServer, dotflame, tempFolder } from '../testing/programs.ts';
import { bytecodeFileOf } from './code-cache.ts';
import { packageRoot } from './installation.ts';

const chunkIn = (server) => {
  const assets = join(server, 'assets');
  return join(
    assets,
    readdirSync(assets).find((name) => name.startsWith('top-')),
  );
};

test('a new Node accepts the bytecode that the build wrote', async () => {
  const script = `
    import { readFileSync } from 'node:fs';
    const { bytecodeFileOf, compileChunk } = await import(process.argv[1]);
    console.log(compileChunk(process.argv[2], readFileSync(bytecodeFileOf(process.argv[2]))).cachedDataRejected);`;
  const source = new URL('code-cache.ts', import.meta.url).href;
  const options = ['--import', 'tsx', '--input-type=module', '-e', script];
  const { stdout } = await execa(process.execPath, [...options, source, chunkIn(builtServer)], { cwd: packageRoot });
  expect(stdout).toBe('false');
});

test('a command prints the same with damaged bytecode, and with none', async () => {
  const root = tempFolder();
  const server = join(root, 'dist', 'server');
  cpSync(builtServer, server, { recursive: true });
  cpSync(join(packageRoot, 'package.json'), join(root, 'package.json'));
  symlinkSync(join(packageRoot, 'node_modules'), join(root, 'node_modules'), 'junction');
  const file = join(root, 'x.folded');
  writeFileSync(file, 'Main;Work 3\nMain;Rest 1\n');
  const { stdout } = await dotflame(['top', file]);
  expect(stdout).toContain('Work');

  const bytecode = bytecodeFileOf(chunkIn(server));
  for (const spoil of [() => truncateSync(bytecode, 500), () => rmSync(dirname(bytecode), { recursive: true })]) {
    spoil();
    expect((await dotflame(['top', file], {}, join(server, 'dotflame.js'))).stdout).toBe(stdout);
  }
});

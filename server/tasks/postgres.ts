import { execa } from 'execa';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import which from 'which';
import { DotflameError } from '../contract/errors.ts';
import { packageRoot } from '../platform/installation.ts';
import { tryInstalling } from './debian.ts';

/** Debian keeps the server's programs out of PATH. */
export function postgresProgram(name: string): string {
  const root = '/usr/lib/postgresql';
  const versions = existsSync(root) ? readdirSync(root).sort((a, b) => Number(b) - Number(a)) : [];
  return versions.map((version) => join(root, version, 'bin', name)).find(existsSync) ?? name;
}

const hasPostgres = (): boolean =>
  ['initdb', 'postgres'].every((name) => which.sync(postgresProgram(name), { nothrow: true }));

/** Runs the live test of requests, which starts a server of its own, with Npgsql instead of SQLite. */
export async function checkPostgres(): Promise<unknown> {
  if (!hasPostgres()) await tryInstalling('PostgreSQL', ['postgresql']);
  if (!hasPostgres()) {
    throw new DotflameError(
      'usage',
      'initdb and postgres were not found and could not be installed: install PostgreSQL (on Debian, the package postgresql).',
    );
  }
  return execa('vitest', ['run', 'server/cli/requests-live.test.ts'], {
    cwd: packageRoot,
    preferLocal: true,
    stdio: 'inherit',
    env: { DOTFLAME_TEST_POSTGRES: '1' },
  });
}

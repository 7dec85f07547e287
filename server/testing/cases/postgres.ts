import { execa } from 'execa';
import { chownSync, mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { postgresProgram } from '../../tasks/postgres.ts';
import { listenOnLoopback } from './dependencies.ts';

/** PostgreSQL refuses to run as root. */
async function serverUser(): Promise<{ uid: number; gid: number } | undefined> {
  if (process.getuid?.() !== 0) return undefined;
  const idOf = async (flag: string): Promise<number> => Number((await execa('id', [flag, 'nobody'])).stdout);
  return { uid: await idOf('-u'), gid: await idOf('-g') };
}

async function freePort(): Promise<number> {
  const server = createServer();
  const port = await listenOnLoopback(server);
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** Runs a new, empty server on loopback for the length of the work, which gets its connection string. */
export async function withPostgres<Result>(work: (connection: string) => Promise<Result>): Promise<Result> {
  const [user, port] = [await serverUser(), await freePort()];
  const folder = mkdtempSync(join(tmpdir(), 'dotflame-postgres-'));
  const data = join(folder, 'data');
  const options = { ...user, cwd: folder };
  try {
    if (user) chownSync(folder, user.uid, user.gid);
    await execa(postgresProgram('initdb'), ['-D', data, '-U', 'shop', '-A', 'trust', '--no-sync'], options);
    const settings = ['-h', '127.0.0.1', '-p', String(port), '-k', ''];
    // A child of this process, unlike one of pg_ctl, ends with it. SIGINT does not wait for clients.
    const server = execa(postgresProgram('postgres'), ['-D', data, ...settings], {
      ...options,
      reject: false,
      killSignal: 'SIGINT',
    });
    try {
      const isReady = new Promise<void>((resolve, reject) => {
        server.stderr.on('data', (text) => String(text).includes('ready to accept connections') && resolve());
        void server.then(({ stderr }) => reject(new Error(`PostgreSQL ended: ${stderr}`)));
      });
      await isReady;
      return await work(`Host=127.0.0.1;Port=${port};Username=shop;Database=postgres`);
    } finally {
      server.kill();
      await server;
    }
  } finally {
    rmSync(folder, { recursive: true });
  }
}

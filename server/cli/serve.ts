import type { Command } from 'commander';
import { stat } from 'node:fs/promises';
import type { AddressInfo } from 'node:net';
import { defaultPort } from '../contract/defaults.ts';
import { DotflameError, systemCodeOf } from '../contract/errors.ts';
import { Cache } from '../library/cache.ts';
import { SnapshotFolder } from '../library/folder.ts';
import { portNumber } from './option-values.ts';
import { defaultSnapshotsFolder } from './snapshots-folder.ts';
import { printable } from './terminal.ts';

interface ServeOptions {
  port: number;
  open?: boolean;
}

async function openFolder(path: string): Promise<SnapshotFolder> {
  if ((await stat(path).catch(() => undefined))?.isDirectory()) return SnapshotFolder.open(path);
  throw new DotflameError(
    'usage',
    `${path} is neither a folder nor a command: name the folder that holds your snapshots, or see dotflame --help.`,
  );
}

function listenProblem(error: unknown, port: number): unknown {
  const cause = { EADDRINUSE: 'is in use', EACCES: 'is not open to this user' }[systemCodeOf(error) ?? ''];
  return cause ? new DotflameError('port-busy', `Port ${port} ${cause}: choose another with --port.`) : error;
}

async function serve(path: string | undefined, options: ServeOptions): Promise<void> {
  const folder = await openFolder(path ?? defaultSnapshotsFolder());
  // Loaded here, since no other command should wait for Fastify.
  const { buildApp } = await import('../http/app.ts');
  const app = await buildApp({ folder, cache: new Cache() });
  await app.listen({ port: options.port, host: 'localhost' }).catch(async (error: unknown) => {
    await app.close();
    throw listenProblem(error, options.port);
  });
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => void app.close());

  const url = `http://localhost:${(app.server.address() as AddressInfo).port}/`;
  console.log(`dotflame is serving ${printable(folder.root)} at ${url}`);
  if (options.open) await (await import('open')).default(url);
}

export function addServeCommand(program: Command): void {
  program
    .command('serve', { isDefault: true })
    .description('show a folder of snapshots in the browser (the default command)')
    .argument('[dir]', 'default: ./snapshots where it exists, else the current folder')
    .option('--port <n>', 'the port to listen on; 0 takes a free one', portNumber, defaultPort)
    .option('--open', 'open the browser')
    .action(serve);
}

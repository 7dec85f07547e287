import type { Command } from 'commander';
import type { AddressInfo } from 'node:net';
import { defaultPort } from '../contract/defaults.ts';
import { DotflameError, systemCodeOf } from '../contract/errors.ts';
import { isEveryAddress, isLoopback, shareLinkOf, urlOf, type Sharing } from '../http/sharing.ts';
import { Cache } from '../library/cache.ts';
import { keepShareKeys, keptShareKeys, newShareKeys } from '../library/share-keys.ts';
import { checkLocalhostIsFree } from './free-port.ts';
import { portNumber, webAddress } from './option-values.ts';
import { openSnapshotsFolder } from './snapshots-folder.ts';
import { addShareSourceOption, addSourceOption, addSymbolsOption } from './source-options.ts';
import { printable } from './terminal.ts';

interface ServeOptions {
  port: number;
  open?: boolean;
  share?: boolean;
  host?: string;
  publicUrl?: URL;
  newKey?: boolean;
}

function listenProblem(error: unknown, host: string, port: number): unknown {
  const code = systemCodeOf(error) ?? '';
  if (/^(EADDRNOTAVAIL|ENOTFOUND|EAI_AGAIN|EINVAL)$/.test(code))
    return new DotflameError('usage', `${host} is not an address of this machine: correct --host.`);
  const cause = { EADDRINUSE: 'is in use', EACCES: 'is not open to this user' }[code];
  return cause ? new DotflameError('port-busy', `Port ${port} ${cause}: choose another with --port.`) : error;
}

/** Where the local user opens it. */
function ownLinkOf(host: string, port: number, sharing?: Sharing): string {
  const url = urlOf(isEveryAddress(host) ? 'localhost' : host, port);
  if (!sharing) return url;
  if (!sharing.publicUrl && (isEveryAddress(host) || /^(localhost|127\.0\.0\.1|::1)$/.test(host))) return url;
  return `${url}?key=${isEveryAddress(host) || isLoopback(host) ? sharing.keys.owner : sharing.keys.visitor}`;
}

async function serve(path: string | undefined, options: ServeOptions): Promise<void> {
  const folder = await openSnapshotsFolder(path);
  const { publicUrl, newKey, host = options.share && !publicUrl ? '0.0.0.0' : 'localhost' } = options;
  // Whatever lets others reach the server also makes it ask for the key.
  const isShared = options.share || publicUrl !== undefined || !isLoopback(host);
  const keys = (isShared && !newKey && (await keptShareKeys(folder.root))) || newShareKeys();
  const sharing = isShared ? { keys, host, publicUrl } : undefined;

  // Loaded here, since no other command should wait for Fastify.
  const { buildApp } = await import('../http/app.ts');
  const cache = new Cache();
  const app = await buildApp({ folder, cache, sharing });
  try {
    if (options.port && (host === 'localhost' || isEveryAddress(host))) await checkLocalhostIsFree(options.port);
    await app.listen({ port: options.port, host });
    // Only now, so that a start which fails ends no link.
    if (isShared || newKey) await keepShareKeys(folder.root, keys);
  } catch (error) {
    await app.close();
    throw listenProblem(error, host, options.port);
  }
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => void app.close());

  const { port } = app.server.address() as AddressInfo;
  const ownLink = ownLinkOf(host, port, sharing);
  const lines = [`dotflame is serving ${printable(folder.root)} at ${ownLink}`];
  if (sharing) lines.push(`Teammates can read it at ${shareLinkOf(sharing, port)}`);
  if (sharing && publicUrl?.protocol !== 'https:')
    lines.push('The traffic is not encrypted: share on a network that you trust.');
  console.log(lines.join('\n'));
  folder.onRecovered = (recording) =>
    console.error(`note: ${printable(recording)} was recorded by a dotflame that was killed, and is now in the list.`);
  await Promise.all([folder.recoverRecordings(), cache.removeAbandonedDrafts()]);
  if (options.open) await (await import('open')).default(ownLink);
}

export function addServeCommand(program: Command): void {
  const command = program
    .command('serve', { isDefault: true })
    .description('show a folder of snapshots in the browser (the default command)')
    .argument('[dir]', 'default: ./snapshots where it exists, else the current folder')
    .option('--port <n>', 'the port to listen on; 0 takes a free one', portNumber, defaultPort)
    .option('--open', 'open the browser')
    .option('--share', 'listen on the network, and print a link with which teammates can read')
    .option('--host <address>', 'the address to listen on')
    .option('--public-url <url>', 'where a tunnel or reverse proxy offers this server; may have a sub-path', webAddress)
    .option('--new-key', "replace this folder's share key, which ends all earlier links")
    .action(serve);
  addShareSourceOption(addSourceOption(addSymbolsOption(command)), 'let visitors see source text and its paths');
}

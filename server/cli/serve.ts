import type { Command } from 'commander';
import type { AddressInfo } from 'node:net';
import { defaultPort } from '../contract/defaults.ts';
import { DotflameError, systemCodeOf } from '../contract/errors.ts';
import { isEveryAddress, isLoopback, shareLinkOf, urlOf } from '../http/sharing.ts';
import { Cache } from '../library/cache.ts';
import { keepShareKeys, keptShareKeys, newShareKeys, type ShareKeys } from '../library/share-keys.ts';
import { canTellOwnUser } from '../platform/connection-user.ts';
import { checkLocalhostIsFree } from './free-port.ts';
import { portNumber, webAddress } from './option-values.ts';
import { addViaOptions, farMachinesOf, type ViaOptions } from './process-options.ts';
import { openSnapshotsFolder } from './snapshots-folder.ts';
import { addShareSourceOption, addSourceOption, addSymbolsOption } from './source-options.ts';
import { printable } from './terminal.ts';

interface ServeOptions extends ViaOptions {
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

/** Where the local user opens it. Only loopback admits an owner, so on any other address that user is a visitor. */
function ownLinkOf(host: string, port: number, keys?: ShareKeys): string {
  const url = urlOf(isEveryAddress(host) ? 'localhost' : host, port);
  return keys ? `${url}?key=${isEveryAddress(host) || isLoopback(host) ? keys.owner : keys.visitor}` : url;
}

async function serve(path: string | undefined, options: ServeOptions): Promise<void> {
  const folder = await openSnapshotsFolder(path);
  const { publicUrl, newKey, host = options.share && !publicUrl ? '0.0.0.0' : 'localhost' } = options;
  // Whatever lets others reach the server also makes it ask for the key.
  const isShared = options.share || publicUrl !== undefined || !isLoopback(host);
  // Loaded here, since no other command should wait for Fastify.
  const [{ buildApp }, needsKey] = await Promise.all([
    import('../http/app.ts'),
    isShared || canTellOwnUser(host).then((canTell) => !canTell),
  ]);
  const keys = (needsKey && !newKey && (await keptShareKeys(folder.root))) || newShareKeys();
  const sharing = isShared ? { keys, host, publicUrl } : undefined;
  const cache = new Cache();
  const targets = farMachinesOf(options).map((machine) => machine.leaveWhenIdle());
  const app = await buildApp({ folder, cache, sharing, targets, ownerKey: needsKey ? keys.owner : undefined });
  try {
    if (options.port && (host === 'localhost' || isEveryAddress(host))) await checkLocalhostIsFree(options.port);
    await app.listen({ port: options.port, host });
    // Only now, so that a start which fails ends no link.
    if (needsKey || newKey) await keepShareKeys(folder.root, keys);
  } catch (error) {
    await app.close();
    throw listenProblem(error, host, options.port);
  }
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => void app.close());

  const { port } = app.server.address() as AddressInfo;
  const ownLink = ownLinkOf(host, port, needsKey ? keys : undefined);
  const lines = [`dotflame is serving ${printable(folder.root)} at ${ownLink}`];
  if (sharing) lines.push(`Teammates can read it at ${shareLinkOf(sharing, port)}`);
  else if (needsKey)
    lines.push('This system cannot tell which user is connected, so the link has a key: keep it to yourself.');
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
    .option('--host <address>', 'the address to listen on; any but loopback turns sharing on')
    .option('--public-url <url>', 'where a tunnel or reverse proxy offers this server; may have a sub-path', webAddress)
    .option('--new-key', "replace this folder's share key, which ends all earlier links")
    .action(serve);
  addViaOptions(command);
  addShareSourceOption(addSourceOption(addSymbolsOption(command)), 'let visitors see source text and its paths');
}

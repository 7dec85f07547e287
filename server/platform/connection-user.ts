import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { release, userInfo } from 'node:os';
import { processInNetstat, userInLsof, userInProcTable, type Connection } from './socket-tables.ts';
import { windowsTool } from './windows-tools.ts';

/** WSL passes on every Windows user's connections as root's, or from outside its tables. */
const isWsl = process.platform === 'linux' && /microsoft/i.test(release());

/** The exit code is ignored: lsof fails on any warning, and a row that is missing admits nobody. */
const outputOf = (tool: string, ...toolArguments: string[]): Promise<string> =>
  new Promise((resolve) => {
    const options = { encoding: 'latin1', timeout: 10_000, maxBuffer: 1e8, windowsHide: true } as const;
    execFile(tool, toolArguments, options, (_, output) => resolve(output));
  });

async function userOnLinux(connection: Connection): Promise<number | undefined> {
  // A table is read in pieces, and skips a row when other sockets come and go meanwhile.
  for (let attempt = 0; attempt < 4; attempt++) {
    for (const table of ['/proc/net/tcp', '/proc/net/tcp6']) {
      const user = userInProcTable(await readFile(table, 'latin1').catch(() => ''), connection);
      if (user !== undefined) return user;
    }
  }
  return undefined;
}

const userOnMacOs = async (connection: Connection): Promise<number | undefined> =>
  userInLsof(await outputOf('/usr/sbin/lsof', '-nPw', '-Fun', `-iTCP:${connection.from.port}`), connection);

async function isOwnOnWindows(connection: Connection): Promise<boolean> {
  const pid = processInNetstat(await outputOf(windowsTool('netstat'), '-ano'), connection);
  if (!pid) return false;
  // tasklist compares the names, since it prints them in a code page in which two can look alike.
  const filters = ['/fi', `PID eq ${pid}`, '/fi', `USERNAME eq ${process.env.USERDOMAIN}\\${userInfo().username}`];
  return (await outputOf(windowsTool('tasklist'), ...filters, '/fo', 'csv', '/nh')).includes(`","${pid}","`);
}

async function isOwn(connection: Connection): Promise<boolean> {
  if (process.platform === 'win32') return isOwnOnWindows(connection);
  const user = await (process.platform === 'darwin' ? userOnMacOs : userOnLinux)(connection);
  if (user === undefined || (isWsl && user === 0)) return false;
  return user === process.geteuid?.() || String(user) === process.env.SUDO_UID;
}

/** Whether the system says that the user who started this process holds the other end. False if it does not say. */
export async function isFromOwnUser(socket: Socket): Promise<boolean> {
  const { remoteAddress, remotePort, localAddress, localPort } = socket;
  if (!remoteAddress || !remotePort || !localAddress || !localPort) return false;
  const [from, to] = [
    { address: remoteAddress, port: remotePort },
    { address: localAddress, port: localPort },
  ];
  // Once a connection has ended, its port may be somebody else's.
  return (await isOwn({ from, to }).catch(() => false)) && !socket.destroyed;
}

/** Tries it on a connection from this process to itself. */
export async function canTellOwnUser(loopbackHost: string): Promise<boolean> {
  if (isWsl) return false;
  const sockets: Socket[] = [];
  const server = createServer((socket) => sockets.push(socket.on('error', () => {})));
  try {
    await once(server.listen(0, loopbackHost), 'listening');
    const { address, port } = server.address() as AddressInfo;
    const client = connect(port, address);
    sockets.push(client);
    const [[accepted]] = await Promise.all([once(server, 'connection'), once(client, 'connect')]);
    return await isFromOwnUser(accepted as Socket);
  } catch {
    return false;
  } finally {
    for (const socket of sockets) socket.destroy();
    server.close();
  }
}

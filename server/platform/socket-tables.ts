import { SocketAddress } from 'node:net';
import { endianness } from 'node:os';

// Each system's list of TCP sockets, and who holds one of them.

export interface End {
  address: string;
  port: number;
}

/** As the client sees it. */
export interface Connection {
  from: End;
  to: End;
}

/** One spelling for each address. An IPv6 socket shows an IPv4 address in a mapped form. */
function plainAddress(written: string): string {
  const address = written.replace(/^\[|(%\w+)?\]$/g, '');
  const spelt = address.includes(':') ? new SocketAddress({ address, family: 'ipv6' }).address : address;
  return spelt.replace(/^::(ffff:)?(?=\d+\.)/, '');
}

const isEnd = (seen: End, { address, port }: End): boolean =>
  seen.port === port && plainAddress(seen.address) === plainAddress(address);

const isConnection = (ends: End[], { from, to }: Connection): boolean =>
  ends.length === 2 && isEnd(ends[0], from) && isEnd(ends[1], to);

function parseEnd(text: string): End {
  const colon = text.lastIndexOf(':');
  return { address: text.slice(0, colon), port: Number(text.slice(colon + 1)) };
}

/** Linux writes an address as 32-bit words in the processor's byte order. */
function parseHexEnd(text: string): End {
  const [words, port] = text.split(':');
  const bytes = Buffer.from(words, 'hex');
  if (endianness() === 'LE') bytes.swap32();
  const address = bytes.length === 4 ? bytes.join('.') : bytes.toString('hex').replace(/.{4}(?!$)/g, '$&:');
  return { address, port: parseInt(port, 16) };
}

/** From /proc/net/tcp or tcp6. A socket that its program has closed shows as root's, but with no inode. */
export function userInProcTable(table: string, connection: Connection): number | undefined {
  const port = `:${connection.from.port.toString(16).toUpperCase().padStart(4, '0')} `;
  for (const row of table.split('\n').filter((each) => each.includes(port))) {
    const [, from, to, , , , , user, , inode] = row.trim().split(/\s+/);
    if (Number(inode) > 0 && isConnection([from, to].map(parseHexEnd), connection)) return Number(user);
  }
  return undefined;
}

/** From `lsof -nP -Fun`, where a process's user comes before its sockets. */
export function userInLsof(listing: string, connection: Connection): number | undefined {
  let user: number | undefined;
  for (const line of listing.split('\n')) {
    if (line.startsWith('p')) user = undefined;
    if (/^u\d+$/.test(line)) user = Number(line.slice(1));
    if (line.startsWith('n') && isConnection(line.slice(1).split('->').map(parseEnd), connection)) return user;
  }
  return undefined;
}

/** From Windows' `netstat -ano`. The state is in the user's language, and a closed socket is process 0's. */
export function processInNetstat(listing: string, connection: Connection): number | undefined {
  for (const [, from, to, pid] of listing.matchAll(/^ *TCP +(\S+) +(\S+) .* ([1-9]\d*)\s*$/gm))
    if (isConnection([from, to].map(parseEnd), connection)) return Number(pid);
  return undefined;
}

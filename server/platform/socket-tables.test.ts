import { execa } from 'execa';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { isFromOwnUser } from './connection-user.ts';
import { processInNetstat, userInLsof } from './socket-tables.ts';

async function connected(address = '127.0.0.1') {
  const server = createServer({ allowHalfOpen: true }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  const client = connect(port, address);
  const [[accepted]] = (await Promise.all([once(server, 'connection'), once(client, 'connect')])) as Socket[][];
  onTestFinished(() => {
    for (const socket of [client, accepted]) socket.destroy();
    server.close();
  });
  return { client, accepted, port };
}

const between = (from: number, to: number, address = '127.0.0.1') => ({
  from: { address, port: from },
  to: { address, port: to },
});

test
  .runIf(process.platform === 'linux')
  .each(['127.0.0.1', ...(existsSync('/proc/net/tcp6') ? ['::ffff:127.0.0.1'] : [])])(
  "a socket to %s is its user's until it is closed, and then nobody's",
  async (address) => {
    const { client, accepted } = await connected(address);
    expect(await isFromOwnUser(accepted)).toBe(true);
    await once(client.destroy(), 'close');
    expect([await isFromOwnUser(accepted), accepted.destroyed]).toEqual([false, false]);
  },
);

const lsof = ['/usr/sbin/lsof', '/usr/bin/lsof'].find(existsSync);

test.runIf(lsof)("the real lsof tells a socket's user", async () => {
  const { client, port } = await connected();
  const from = client.localPort as number;
  const { stdout } = await execa(lsof as string, ['-nPw', '-Fun', `-iTCP:${from}`], { reject: false });
  expect([port, port + 1].map((to) => userInLsof(stdout, between(from, to)))).toEqual([process.geteuid?.(), undefined]);
});

test("the server's own end of a connection is not taken for the client's", () => {
  const listing = 'p1\nu501\nf3\nn[::1]:5173\nf4\nn[::1]:5173->[::1]:50000\np2\nu502\nf9\nn[::1]:50000->[::1]:5173\n';
  expect(userInLsof(listing, between(50000, 5173, '::1'))).toBe(502);
});

test("netstat tells a socket's process in any language, and none for a closed one", () => {
  const listing = [
    '  TCP    127.0.0.1:5173         127.0.0.1:50000        HERGESTELLT     10',
    '  TCP    127.0.0.2:50000        127.0.0.1:5173         HERGESTELLT     15',
    '  TCP    127.0.0.1:50000        127.0.0.1:5173         HERGESTELLT     20',
    '  TCP    127.0.0.1:50001        127.0.0.1:5173         WARTEND         0',
    '  TCP    [::1]:50000            [::1]:5173             IN ATTESA       30',
  ].join('\r\n');
  const asked = [between(50000, 5173), between(50001, 5173), between(50000, 5173, '::1')];
  expect(asked.map((connection) => processInNetstat(listing, connection))).toEqual([20, undefined, 30]);
});

import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';
import { networkInterfaces } from 'node:os';
import { expect, onTestFinished, test } from 'vitest';
import { dotflame, serve, tempFolder } from '../testing/programs.ts';

async function busyPort(host: string) {
  const other = createServer().listen(0, host);
  onTestFinished(() => void other.close());
  await once(other, 'listening');
  return String((other.address() as AddressInfo).port);
}

test('--new-key replaces the key only if the server starts', async () => {
  const [folder, env] = [tempFolder(), { DOTFLAME_CONFIG_DIR: tempFolder() }];
  const shared = ['--share', '--host', '127.0.0.1'];
  async function keyOf(...flags: string[]) {
    const server = await serve(folder, [...shared, ...flags], env);
    await server.stop();
    return new URL(server.shareLink).search;
  }
  const key = await keyOf();
  const failed = await dotflame([folder, ...shared, '--new-key', '--port', await busyPort('127.0.0.1')], { env });
  expect([failed.exitCode, await keyOf()]).toEqual([2, key]);
  const replaced = await keyOf('--new-key');
  expect(replaced).not.toBe(key);
  expect(await keyOf()).toBe(replaced);
});

const hasIpv6 = Object.values(networkInterfaces()).some((each) => each?.some(({ address }) => address === '::1'));

test.runIf(hasIpv6).each(['::1', '127.0.0.1'])('a port that another server holds on %s is busy', async (host) => {
  expect(await dotflame([tempFolder(), '--port', await busyPort(host)], { timeout: 60_000 })).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('is in use'),
  });
});

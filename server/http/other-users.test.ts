import { execa } from 'execa';
import { chmodSync, cpSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, onTestFinished, test } from 'vitest';
import { installed, packageRoot } from '../platform/installation.ts';
import { isRoot, ordinaryAccount } from '../testing/ordinary-user.ts';
import { cookieFrom, dotflame, isWindows, serve, tempFolder } from '../testing/programs.ts';

const [root, nobody, stranger] = [0, 65534, 65533];
const stacks = 'Main;Secret 1\n';

function privateFolder() {
  const folder = tempFolder();
  writeFileSync(join(folder, 'x.folded'), stacks);
  return folder;
}

async function started(...serveArguments: Parameters<typeof serve>) {
  const server = await serve(...serveArguments);
  onTestFinished(server.stop);
  return server;
}

/** The status and text of each answer, to a process of that user. */
async function answersTo(uid: number, url: string, ...requests: string[]): Promise<string[]> {
  const script = `
    for (const request of process.argv.slice(2)) {
      const [method, route] = request.split(' ');
      const answer = await fetch(process.argv[1] + route, { method });
      console.log(answer.status, JSON.stringify(await answer.text()));
    }`;
  const options = { uid, gid: uid, cwd: '/', lines: true } as const;
  return (await execa(process.execPath, ['--input-type=module', '-e', script, url, ...requests], options)).stdout;
}
const statusTo = async (uid: number, url: string) => parseInt((await answersTo(uid, url, 'GET api/processes'))[0]);

describe.runIf(isRoot)('with sharing off', () => {
  const hasIpv6 = Object.values(networkInterfaces()).some((each) => each?.some(({ address }) => address === '::1'));

  test.each(['localhost', ...(hasIpv6 ? ['::1'] : [])])(
    'another user can neither read nor record on %s',
    async (host) => {
      const { url, output } = await started(privateFolder(), ['--host', host]);
      expect(output).not.toContain('key');
      const read = 'GET api/hotspots?snapshot=x.folded';
      expect(await answersTo(root, url, read)).toEqual([expect.stringMatching(/^200 .*Secret/)]);
      const requests = [
        read,
        'GET ',
        'GET api/snapshots',
        'GET api/processes',
        'POST api/recording',
        'POST api/upload',
      ];
      expect(await answersTo(nobody, url, ...requests)).toEqual(
        requests.map(() => expect.stringMatching(/^403 .*only the user who started it/)),
      );
    },
  );

  test("an ordinary user's server serves that user alone", async () => {
    const { folder, command, options } = ordinaryAccount();
    const { packages } = JSON.parse(readFileSync(join(packageRoot, 'package-lock.json'), 'utf8'));
    // The server loads some of its packages at run time.
    for (const name of Object.keys(packages).filter((each) => each && !packages[each].dev))
      if (existsSync(join(packageRoot, name))) cpSync(join(packageRoot, name), join(folder, name), { recursive: true });
    cpSync(installed.page, installed.page.replace(packageRoot, folder), { recursive: true });
    mkdirSync(join(folder, 'snapshots'));
    const { url } = await started(join(folder, 'snapshots'), [], options.env, command, options);
    expect(await Promise.all([nobody, stranger, root].map((uid) => statusTo(uid, url)))).toEqual([200, 403, 403]);
  });

  test('under sudo, it serves whoever ran sudo', async () => {
    const { url } = await started(tempFolder(), [], { SUDO_UID: String(nobody) });
    expect(await Promise.all([nobody, stranger, root].map((uid) => statusTo(uid, url)))).toEqual([200, 403, 200]);
  });
});

test.runIf(process.platform === 'linux').each([
  [
    'a system that lists no sockets',
    `const { readFile } = fs;
     fs.readFile = (path, ...rest) => readFile(String(path).startsWith('/proc/net/') ? '/dev/null' : path, ...rest);`,
  ],
  ...(isRoot ? [['WSL, whose relay is root,', `os.release = () => '6.6.87.2-microsoft-standard-WSL2';`]] : []),
])("%s takes the owner's key, and no other", async (_, change) => {
  const preload = join(tempFolder(), 'system.mjs');
  writeFileSync(
    preload,
    `import fs from 'node:fs/promises'; import os from 'node:os'; import module from 'node:module';
     ${change} module.syncBuiltinESMExports();`,
  );
  const [folder, env] = [privateFolder(), { DOTFLAME_CONFIG_DIR: tempFolder() }];
  const visitorKey = new URL((await started(folder, ['--share', '--host', '127.0.0.1'], env)).shareLink).search;
  const { url, ownLink } = await started(folder, [], { ...env, NODE_OPTIONS: `--import=${pathToFileURL(preload)}` });
  for (const route of ['', 'api/snapshots', `api/snapshots${visitorKey}`]) {
    const answer = await fetch(url + route);
    expect([answer.status, await answer.text()]).toEqual([401, expect.stringContaining('open the whole link')]);
  }
  const session = await fetch(`${url}api/session`, { headers: await cookieFrom(ownLink) });
  expect(await session.json()).toEqual({ role: 'owner' });
});

describe.skipIf(isWindows)('files', () => {
  const isOpen = (path: string) => (statSync(path).mode & 0o077) !== 0;
  const openIn = (folder: string) => ['.', ...readdirSync(folder)].filter((name) => isOpen(join(folder, name)));

  test.each([
    ['of its own is closed', 0o755, 'usage-of-entries', []],
    ['with other files stays open', 0o755, 'notes.txt', ['.', 'notes.txt']],
    ['for everybody stays open', 0o1777, 'usage-of-entries', ['.']],
  ])('a cache folder %s, and what the cache puts there is private', async (_, mode, present, open) => {
    const cache = tempFolder();
    writeFileSync(join(cache, present), '');
    chmodSync(join(cache, present), 0o644);
    chmodSync(cache, mode);
    await dotflame(['top', join(privateFolder(), 'x.folded')], { env: { DOTFLAME_CACHE_DIR: cache } });
    expect(readdirSync(cache).join()).toMatch(/entry-.*usage-of-entries/);
    expect(openIn(cache)).toEqual(open);
  });

  test('an uploaded snapshot is private', async () => {
    const { url, folder } = await started(tempFolder());
    const body = new FormData();
    body.append('file', new Blob([stacks]), 'x.folded');
    await fetch(`${url}api/upload`, { method: 'POST', body });
    expect(isOpen(join(folder, 'x.folded'))).toBe(false);
  });
});

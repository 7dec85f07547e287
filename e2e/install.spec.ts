import { execa } from 'execa';
import { cpSync, existsSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { packageRoot } from '../server/platform/installation.ts';
import { shopStacks, tempFolder, writeDtp } from '../server/testing/programs.ts';
import { withReadyWorkload } from '../server/testing/workload.ts';
import { expect, frame, test } from './fixtures.ts';

/** A repository of the work tree as it is now, with nothing built. */
async function freshRepository() {
  const repository = tempFolder();
  const { stdout } = await execa('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], {
    cwd: packageRoot,
  });
  for (const file of stdout.split('\0').filter((each) => each && existsSync(join(packageRoot, each))))
    cpSync(join(packageRoot, file), join(repository, file));
  const git = execa({ cwd: repository });
  await git`git init -q`;
  await git`git add -A`;
  await git`git -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false commit -q -m test`;
  return `git+${pathToFileURL(repository).href}`;
}

async function packedPackage() {
  const destination = tempFolder();
  await execa('npm', ['pack', '--pack-destination', destination], { cwd: packageRoot });
  const file = join(destination, readdirSync(destination)[0]);
  expect(statSync(file).size).toBeLessThan(4e6);
  return file;
}

const sources = [
  // On the oldest Node that `engines` allows, this fails if a dependency needs a newer one.
  ['its package', packedPackage, '--engine-strict'],
  ['a git URL', freshRepository, '--allow-git=root'],
] as const;

for (const [source, prepare, flag] of sources) {
  test(`installed from ${source}, it serves a folder and prints a top list`, async ({ page }) => {
    test.setTimeout(900_000);
    const [project, snapshots] = [tempFolder(), tempFolder()];
    writeFileSync(join(project, 'package.json'), '{}');
    await execa('npm', ['install', '--prefer-offline', flag, await prepare()], { cwd: project });
    await writeDtp(join(snapshots, 'x.dtp'), shopStacks);

    const command = join(project, 'node_modules', '.bin', 'dotflame');
    const options = () => ({ cwd: snapshots, env: { DOTFLAME_CACHE_DIR: tempFolder() } });
    expect((await execa(command, ['top', 'x.dtp'], options())).stdout).toContain('System.String.Concat(string[])');
    // The package leaves out some of the debugging library's dependencies.
    const { stdout } = await withReadyWorkload('deadlock', ({ pid }) =>
      execa(command, ['stacks', '-p', `${pid}`], options()),
    );
    expect(stdout).toContain(process.platform === 'linux' ? 'DEADLOCK' : 'threads');

    const server = execa(command, [snapshots, '--port', '0'], { ...options(), reject: false });
    try {
      const { value: firstLine } = await server[Symbol.asyncIterator]().next();
      await page.goto(`${/http\S+/.exec(firstLine)?.[0]}?snapshot=x.dtp`);
      await expect(frame(page, 'Cart.Total')).toBeVisible();
    } finally {
      server.kill();
    }
  });
}

test('a global install from git names the flag that npm needs', async () => {
  test.setTimeout(900_000);
  const install = [
    'install',
    '--global',
    '--allow-git=root',
    '--prefer-offline',
    '--prefix',
    tempFolder(),
    await freshRepository(),
  ];
  const { failed, stderr } = await execa('npm', install, { cwd: tempFolder(), reject: false });
  expect([failed, stderr]).toEqual([true, expect.stringContaining('only with --install-links')]);
});

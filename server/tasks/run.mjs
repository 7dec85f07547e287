// The entry of every npm script. It is JavaScript because it runs before anything that reads TypeScript is installed.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const root = join(import.meta.dirname, '..', '..');
const [task, ...taskArguments] = process.argv.slice(2);

/** @returns {void} */
function installPackages() {
  const stampFile = join(root, 'node_modules', '.dotflame-lock-hash');
  const lockHash = createHash('sha256')
    .update(readFileSync(join(root, 'package-lock.json')))
    .digest('hex');
  if (existsSync(stampFile) && readFileSync(stampFile, 'utf8') === lockHash) return;

  console.error('Installing packages...');
  const npm = process.env.npm_execpath;
  const npmArguments = [
    'install',
    // When npm runs this to prepare a package, its own flags arrive through the environment.
    '--global=false',
    '--dry-run=false',
    '--prefix=.',
    '--no-save',
    '--include=dev',
    '--ignore-scripts',
    '--no-audit',
    '--no-fund',
    '--loglevel=error',
  ];
  /** @type {import('node:child_process').SpawnSyncOptions} */
  const options = { cwd: root, stdio: ['ignore', 2, 2] };
  const { status } = npm?.endsWith('npm-cli.js')
    ? spawnSync(process.execPath, [npm, ...npmArguments], options)
    : spawnSync(`npm ${npmArguments.join(' ')}`, { ...options, shell: true });
  if (status !== 0) process.exit(status ?? 1);
  writeFileSync(stampFile, lockHash);
}

// For a global install from git, npm links the command to its temporary clone, which it then deletes.
const { npm_config_global: isGlobal, npm_config_install_links: copies, _PACOTE_NO_PREPARE_: gitSource } = process.env;
if (gitSource && isGlobal === 'true' && copies !== 'true') {
  console.error('npm can install dotflame globally from git only with --install-links: add that flag.');
  process.exit(2);
}

installPackages();
const { register } = await import('tsx/esm/api');
register();
const { runTask } = await import('./tasks.ts');
await runTask(task, taskArguments);

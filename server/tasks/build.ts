import { execa } from 'execa';
import { chmod, cp, mkdir, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { DotflameError } from '../contract/errors.ts';
import { findDotnet } from '../platform/dotnet.ts';
import { installed, packageRoot } from '../platform/installation.ts';
import { computeVersions, hashSources, readerSources } from './source-hashes.ts';

const helperRoot = join(packageRoot, 'helper-dotnet');
const stampFolder = join(packageRoot, 'node_modules', '.cache', 'dotflame');

export const sdkMissing = new DotflameError(
  'dotnet-missing',
  'The .NET 10 SDK was not found, so the decoder for .dtp and .nettrace files cannot be built: install it from https://dot.net and run this again.',
);

async function buildIfStale(
  name: string,
  output: string,
  sources: string[],
  build: () => Promise<unknown>,
): Promise<void> {
  const stampFile = join(stampFolder, name);
  const hash = await hashSources(sources);
  const builtFrom = await stat(output)
    .then(() => readFile(stampFile, 'utf8'))
    .catch(() => '');
  if (builtFrom === hash) return;
  console.error(`Building the ${name}...`);
  await rm(stampFile, { force: true });
  await build();
  await mkdir(stampFolder, { recursive: true });
  await writeFile(stampFile, hash);
}

async function viteBuild(configFile: string, mode?: string): Promise<void> {
  const { build } = await import('vite');
  await build({ configFile: join(packageRoot, configFile), mode, logLevel: 'warn' });
}

/** Runs the SDK in helper-dotnet/. Its output goes to stderr, which keeps `npm pack --json` readable. */
export async function runSdk(...sdkArguments: string[]): Promise<void> {
  const dotnet = findDotnet('sdk');
  const sdks = dotnet ? (await execa(dotnet, ['--list-sdks'], { reject: false })).stdout : '';
  if (!dotnet || !/^[1-9]\d+\./m.test(sdks)) throw sdkMissing;
  const env = { DOTNET_NOLOGO: '1', DOTNET_CLI_TELEMETRY_OPTOUT: '1' };
  await execa(dotnet, sdkArguments, { cwd: helperRoot, stdio: ['ignore', 2, 2], env });
}

export const releaseBuild = ['-c', 'Release', '--disable-build-servers', '-v', 'quiet'];
const helperSources = [...readerSources, 'helper-dotnet/Recorder', 'helper-dotnet/Helper', 'helper-dotnet/Portable'];
const pageSources = ['web', 'server/contract', 'package-lock.json'];
const offlineViewerSources = [
  ...pageSources,
  ...['analysis', 'dotnet', 'model', 'export', 'queries'].map((folder) => `server/${folder}`),
];

export async function buildServer(): Promise<void> {
  await buildIfStale('server', installed.command, ['server', 'package-lock.json', ...readerSources], async () => {
    await viteBuild('server/vite.config.ts');
    await viteBuild('server/vite.config.ts', 'workers');
    await chmod(installed.command, 0o755);
    await writeFile(join(dirname(installed.command), 'package.json'), JSON.stringify({ type: 'commonjs' }));
    await writeFile(installed.versions, JSON.stringify(await computeVersions()));
  });
}

const precompiledFiles = [
  'Dotflame.Readers.dll',
  'Dotflame.Recorder.dll',
  'dotflame-helper.runtimeconfig.json',
  'dotflame-helper.dll',
];

/** Precompiled code starts sooner, but suits one system and needs a download, so the portable helper is always there too. */
async function buildHelper(): Promise<void> {
  const folder = dirname(installed.precompiledHelper);
  await rm(folder, { recursive: true, force: true });
  await runSdk('publish', 'Helper', ...releaseBuild, '-o', dirname(installed.helper));
  await cp(join(helperRoot, 'Portable'), installed.portableProject, { recursive: true });
  const scratch = join(helperRoot, 'artifacts', 'precompiled');
  const options = [
    '--use-current-runtime',
    '--no-self-contained',
    '-p:PublishReadyToRun=true',
    '--artifacts-path',
    scratch,
  ];
  try {
    await runSdk('publish', 'Helper', ...releaseBuild, ...options, '-o', join(scratch, 'out'));
  } catch {
    return console.error('The decoder could not be precompiled, so it will start a little slower.');
  }
  for (const name of precompiledFiles) await cp(join(scratch, 'out', name), join(folder, name));
}

/** Without the SDK the rest is still built, and the page says what to install. */
export async function buildStale(): Promise<void> {
  await buildServer();
  await buildIfStale('page', installed.page, pageSources, () => viteBuild('web/vite.config.ts'));
  // This must follow the page's build, which empties dist/web/, where the offline viewer goes too.
  await buildIfStale('offline viewer', installed.offlineViewer, offlineViewerSources, () =>
    viteBuild('web/offline/vite.config.ts'),
  );
  await buildIfStale('decoder', installed.helper, helperSources, buildHelper).catch((error: unknown) => {
    if (error !== sdkMissing) throw error;
    console.error(sdkMissing.message);
  });
}

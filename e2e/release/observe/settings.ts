import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { builtServer, dotflame, tempFolder } from '../../../server/testing/programs.ts';
import { snapshotsOf, type Facts, type Release } from '../release.ts';
import { answerFacts, send } from './http.ts';

/** Some settings, such as the memory limit, change nothing that can be seen from outside. */
function namesInBuild(): string[] {
  const files = readdirSync(builtServer, { recursive: true, encoding: 'utf8' }).filter((name) => /\.m?js$/.test(name));
  const code = files.map((name) => readFileSync(join(builtServer, name), 'utf8')).join('\n');
  return [...code.matchAll(/env\.(DOTFLAME_\w+)|["'`](DOTFLAME_\w+)["'`]/g)].map((match) => match[1] ?? match[2]);
}

/** One server shows three settings, since a start is the dearest step. It is given neither a command nor a folder. */
async function serverFacts(folder: string, env: Record<string, string>): Promise<Facts> {
  const server = dotflame(['--port', '0'], {
    cwd: tempFolder(),
    env: { ...env, DOTFLAME_SNAPSHOTS_DIR: folder, DOTFLAME_DECODER_SILENCE_SECONDS: '0.001' },
  });
  try {
    const { value: firstLine } = await server[Symbol.asyncIterator]().next();
    const address = { url: /http:\/\/[^/\s]+/.exec(firstLine)?.[0] ?? '' };
    const list = await (await send(address, 'GET /api/snapshots')).json();
    return {
      folder: [`is served with no command: ${list.folder === folder}`],
      binaryFormat: await answerFacts(await send(address, 'GET /api/graph?snapshot=shop.dtp')),
      textFormat: await answerFacts(await send(address, 'GET /api/graph?snapshot=deep.folded')),
    };
  } finally {
    server.kill();
    await server;
  }
}

/** Environment variables, by their effects. The share key's test covers DOTFLAME_CONFIG_DIR. */
export async function observeSettings(release: Release): Promise<Facts> {
  const [folder, cache, missing] = [snapshotsOf(release), tempFolder(), join(tempFolder(), 'missing')];
  const shown = await dotflame(['cache'], { env: { DOTFLAME_CACHE_DIR: cache, DOTFLAME_CACHE_MB: '321' } });
  const noDotnet = { DOTFLAME_DOTNET: missing, DOTFLAME_CACHE_DIR: tempFolder() };
  const top = await dotflame(['top', 'shop.dtp'], { cwd: folder, env: noDotnet });
  const record = await dotflame(['record', '--profiler', 'dottrace', '--', missing], {
    cwd: folder,
    env: { DOTFLAME_DOTTRACE: join(missing, 'profiler') },
  });
  const served = await serverFacts(folder, noDotnet);
  return {
    'read by the build': namesInBuild(),
    DOTFLAME_CACHE_DIR: [`is shown by cache: ${shown.stdout.includes(cache)}`],
    DOTFLAME_CACHE_MB: [`is shown by cache: ${/\b321 MB/.test(shown.stdout)}`],
    DOTFLAME_SNAPSHOTS_DIR: served.folder,
    'DOTFLAME_DOTNET names no file': [`top exits with ${top.exitCode}`, ...served.binaryFormat],
    'DOTFLAME_DOTTRACE names no file': [
      `record exits with ${record.exitCode}`,
      `record names it: ${record.stderr.includes(join(missing, 'profiler'))}`,
    ],
    'DOTFLAME_DECODER_SILENCE_SECONDS is less than any start takes': served.textFormat,
  };
}

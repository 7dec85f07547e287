import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { builtServer, dotflame, tempFolder } from '../../../server/testing/programs.ts';
import { snapshotsOf, type Facts, type Release } from '../release.ts';
import { answerFacts, send, withServer } from './http.ts';

/** Some settings, such as the memory limit, change nothing that can be seen from outside. */
function namesInBuild(): string[] {
  const files = readdirSync(builtServer, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.js'));
  const code = files.map((name) => readFileSync(join(builtServer, name), 'utf8')).join('\n');
  return [...code.matchAll(/env\.(DOTFLAME_\w+)|["'`](DOTFLAME_\w+)["'`]/g)].map((match) => match[1] ?? match[2]);
}

async function servedByDefault(folder: string): Promise<boolean> {
  const server = dotflame(['--port', '0'], { cwd: tempFolder(), env: { DOTFLAME_SNAPSHOTS_DIR: folder } });
  try {
    const { value: firstLine } = await server[Symbol.asyncIterator]().next();
    const list = await fetch(`${/http:\/\/[^/\s]+/.exec(firstLine)?.[0]}/api/snapshots`);
    return (await list.json()).folder === folder;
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
  const decodeWith = (env: Record<string, string>): Promise<string[]> =>
    withServer([folder, [], env], async (server) =>
      answerFacts(await send(server, 'GET /api/graph?snapshot=shop.dtp')),
    );
  return {
    'read by the build': namesInBuild(),
    DOTFLAME_CACHE_DIR: [`is shown by cache: ${shown.stdout.includes(cache)}`],
    DOTFLAME_CACHE_MB: [`is shown by cache: ${/\b321 MB/.test(shown.stdout)}`],
    DOTFLAME_SNAPSHOTS_DIR: [`is served with no command: ${await servedByDefault(folder)}`],
    'DOTFLAME_DOTNET names no file': [`top exits with ${top.exitCode}`, ...(await decodeWith(noDotnet))],
    'DOTFLAME_DOTTRACE names no file': [
      `record exits with ${record.exitCode}`,
      `record names it: ${record.stderr.includes(join(missing, 'profiler'))}`,
    ],
    'DOTFLAME_DECODER_SILENCE_SECONDS is less than any start takes': await decodeWith({
      DOTFLAME_DECODER_SILENCE_SECONDS: '0.001',
    }),
  };
}

import { dotflame, type Server } from '../../../server/testing/programs.ts';
import { snapshotsOf, type Facts, type Release } from '../release.ts';
import { answerFacts, send, withServer } from './http.ts';
import { openApiFacts, type OpenApi } from './openapi.ts';

async function acceptedChoices(server: Server, choices: Record<string, string[]>): Promise<string[]> {
  const facts: string[] = [];
  for (const [name, values] of Object.entries(choices)) {
    // Were the parameter ignored, every value would pass for a choice. Only the page reads `view`.
    for (const value of name === 'view' ? values : [...values, 'no-such-choice']) {
      const [status] = await answerFacts(await send(server, `GET /api/graph?snapshot=shop.dtp&${name}=${value}`));
      facts.push(`${name}=${value}: ${status}`);
    }
  }
  return facts;
}

/** The page takes the graph's parameters, from a table in its script. */
async function pageParameters(server: Server, { paths }: OpenApi): Promise<string[]> {
  const textOf = async (route: string): Promise<string> => (await send(server, `GET ${route}`)).text();
  const files = [...(await textOf('/?snapshot=shop.dtp')).matchAll(/"([^"]+\.js)"/g)];
  const script = (await Promise.all(files.map(([, file]) => textOf(file)))).join('\n');
  const names = paths['/api/graph']?.get.parameters?.map(({ name }) => name) ?? [];
  return names.filter((name) => new RegExp(`[{,]\\s*${name}:\\s*(\\{\\s*\\.\\.\\.)?[\\w$]+\\(`).test(script));
}

async function upload(server: Server): Promise<string[]> {
  const body = new FormData();
  body.append('file', new Blob(['Main;Work 5\n']), 'new.folded');
  body.append('file', new Blob(['Dear reader,']), 'letter.txt');
  return answerFacts(await send(server, 'POST /api/upload', { body }), ['$.saved[]']);
}

/** The list waits 150 ms for the previews of what is decoded, and then answers without them. */
async function untilListIsWhole(server: Server): Promise<void> {
  for (let left = 100, tookMs = Infinity; left > 0 && tookMs >= 150; left--) {
    const startMs = performance.now();
    await server.get('api/snapshots');
    tookMs = performance.now() - startMs;
  }
}

/** What a server says that it offers, and what it really answers. */
export const observeRoutes = (release: Release): Promise<Facts> =>
  withServer([snapshotsOf(release)], async (server) => {
    const openApi: OpenApi = await server.get('api/openapi.json');
    const facts: Facts = {};
    for (const [route, each] of Object.entries(openApiFacts(openApi))) facts[`OpenAPI: ${route}`] = each;
    for (const { ask, values } of release.probes.requests) {
      if (ask.startsWith('GET /api/snapshots')) await untilListIsWhole(server);
      facts[ask] = await answerFacts(await send(server, ask), values);
    }
    const second = await dotflame(['serve', server.folder, '--port', new URL(server.url).port], { timeout: 60_000 });
    return {
      ...facts,
      'choices of parameters': await acceptedChoices(server, release.probes.parameterChoices),
      'parameters of the page': await pageParameters(server, openApi),
      'POST /api/upload': await upload(server),
      'serve on a busy port': [`exits with ${second.exitCode}`],
    };
  });

import { createHash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder } from '../../../server/testing/programs.ts';
import { snapshotsOf, type Facts, type Release } from '../release.ts';
import { answerFacts, send, withServer } from './http.ts';

/** A key file that the release wrote, under the name that it gave it, must still let its links and cookies in. */
export function observeShareKey(release: Release): Promise<Facts> {
  const [folder, settings] = [snapshotsOf(release), tempFolder()];
  const keys = readFileSync(join(release.folder, 'share-key.txt'), 'utf8');
  const [visitor, owner] = keys.split('\n');
  const name = `share-${createHash('sha256').update(folder).digest('hex').slice(0, 16)}.key`;
  writeFileSync(join(settings, name), keys, { mode: 0o600 });

  // With a public URL the server stays on loopback, and asks even this machine for a key.
  const flags = ['--public-url', 'http://localhost/'];
  return withServer([folder, flags, { DOTFLAME_CONFIG_DIR: settings }], async (server) => {
    const ask = async (request: string, options?: RequestInit): Promise<string[]> =>
      answerFacts(await send(server, request, options), ['$.role']);
    const { status, headers } = await send(server, `GET /?key=${visitor}&snapshot=shop.dtp`);
    const cookie = headers.get('set-cookie')?.split(';')[0] ?? '';
    return {
      'the printed link': [`has the visitor's key: ${server.output.includes(`key=${visitor}`)}`],
      'a shared link': [`status ${status}`, `leads to ${headers.get('location')}`, `sets ${cookie}`],
      'its cookie': await ask('GET /api/session', { headers: { cookie } }),
      "the visitor's key": await ask(`GET /api/session?key=${visitor}`),
      "the owner's key": await ask(`GET /api/session?key=${owner}`),
      'no key': await ask('GET /api/session'),
      'a visitor who would write': await ask(`POST /api/retry?snapshot=shop.dtp&key=${visitor}`),
    };
  });
}

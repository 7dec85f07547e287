import { dotflame, tempFolder } from '../../../server/testing/programs.ts';
import { snapshotsOf, type Facts, type Release } from '../release.ts';
import { jsonFacts } from './json.ts';

/** Exit codes, and the JSON that commands print. */
export async function observeCommands(release: Release): Promise<Facts> {
  const options = { cwd: snapshotsOf(release), env: { DOTFLAME_CACHE_DIR: tempFolder() } };
  const facts: Facts = {};
  for (const { ask, values } of release.probes.commands) {
    const { exitCode, stdout } = await dotflame(ask.split(' '), options);
    facts[ask] = [`exits with ${exitCode}`, ...(stdout.startsWith('{') ? jsonFacts(JSON.parse(stdout), values) : [])];
  }
  return facts;
}

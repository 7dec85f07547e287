import { dotflame, tempFolder } from '../../../server/testing/programs.ts';
import { snapshotsOf, type Facts, type Release } from '../release.ts';
import { jsonFacts } from './json.ts';

/** Exit codes, and the JSON that commands print. */
export async function observeCommands(release: Release): Promise<Facts> {
  // The changelog's upgrade step, for a script that reads the messages in a report.
  const env = { DOTFLAME_CACHE_DIR: tempFolder(), DOTFLAME_KEEP_SENSITIVE: '1' };
  const options = { cwd: snapshotsOf(release), env };
  const facts: Facts = {};
  for (const { ask, values } of release.probes.commands) {
    const { exitCode, stdout } = await dotflame(ask.split(' '), options);
    facts[ask] = [`exits with ${exitCode}`, ...(stdout.startsWith('{') ? jsonFacts(JSON.parse(stdout), values) : [])];
  }
  return facts;
}

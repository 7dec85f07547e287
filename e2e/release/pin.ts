// Writes down what the current build offers: `npx tsx e2e/release/pin.ts VERSION`. See README.md beside this file.
import { existsSync, writeFileSync } from 'node:fs';
import { observers } from './observe/index.ts';
import { factsFileOf, pinnedVersions, releaseOf, type Facts } from './release.ts';

const version = process.argv[2];
if (!pinnedVersions.includes(version)) throw new Error('Name a version that has a folder with its probes.json.');
const release = releaseOf(version);
if (existsSync(factsFileOf(release))) throw new Error(`${version} is pinned already, and a release does not change.`);

const notPromised = [
  // Which findings a snapshot has, and their kinds. OpenAPI's facts keep a finding's fields.
  /^\$\S*\.(findings\[\]|finding\b)/,
  /\.findings\[\]\.kind may be /,
];
const promised = (facts: string[]): string[] =>
  [...new Set(facts)].filter((fact) => !notPromised.some((pattern) => pattern.test(fact)));

const sections: Record<string, Facts> = {};
for (const [section, observe] of Object.entries(observers)) {
  const subjects = Object.entries(await observe(release));
  sections[section] = Object.fromEntries(subjects.map(([subject, facts]) => [subject, promised(facts)]));
}
writeFileSync(factsFileOf(release), `${JSON.stringify(sections, null, 2)}\n`);

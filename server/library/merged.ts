import { DotflameError } from '../contract/errors.ts';
import { mostMerged, splitMerged } from '../contract/merged.ts';
import { hashOf, type Snapshot } from './snapshot.ts';

/** The one snapshot that a path of several stands for. It has a cache entry like any other. */
export async function findMerged(path: string, find: (path: string) => Promise<Snapshot>): Promise<Snapshot> {
  const paths = splitMerged(path);
  if (paths.length > mostMerged)
    throw new DotflameError('usage', `At most ${mostMerged} snapshots can be merged: choose fewer.`);
  const found = await Promise.all(paths.map(find));
  const members = [...new Map(found.map((each) => [`${each.file}\0${each.member}`, each])).values()];
  const refused = members.find(({ refusal }) => refusal);
  return {
    format: members[0].format,
    refusal: refused && `${refused.path}: ${refused.refusal}`,
    path,
    file: members.map(({ file, member = '' }) => `${file}\0${member}`).join('\0'),
    parts: members.flatMap(({ parts }) => parts),
    sizeBytes: members.reduce((sum, { sizeBytes }) => sum + sizeBytes, 0),
    modifiedMs: Math.max(...members.map(({ modifiedMs }) => modifiedMs)),
    version: hashOf(
      members.map(({ version }) => version),
      8,
    ),
    revision: hashOf(
      members.map(({ revision }) => revision),
      16,
    ),
    members,
  };
}

import { cpSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { settle, tempFolder } from '../../server/testing/programs.ts';

/** Short statements that hold of a build, by subject. A later build must bear out each, and may add its own. */
export type Facts = Record<string, string[]>;

export interface Probe {
  /** The arguments of a command, or a method and a route. */
  ask: string;
  /** The fields whose values are pinned. Of the others only the name and the type are. */
  values?: string[];
}

/** What is asked of a build, with the release's own names and keys. */
export interface Probes {
  commands: Probe[];
  /** For each command and flag, the values that its help offers. */
  flagChoices: Record<string, Record<string, string[]>>;
  requests: Probe[];
  parameterChoices: Record<string, string[]>;
}

export interface Release {
  folder: string;
  probes: Probes;
}

export const pinnedVersions = readdirSync(import.meta.dirname).filter((name) => /^\d+\.\d+\.\d+$/.test(name));

export function releaseOf(version: string): Release {
  const folder = join(import.meta.dirname, version);
  return { folder, probes: JSON.parse(readFileSync(join(folder, 'probes.json'), 'utf8')) };
}

export const factsFileOf = ({ folder }: Release): string => join(folder, 'facts.json');

/** A copy, so that nothing is written among the pinned files. */
export function snapshotsOf(release: Release): string {
  const folder = realpathSync(tempFolder());
  cpSync(join(release.folder, 'snapshots'), folder, { recursive: true });
  settle(folder);
  return folder;
}

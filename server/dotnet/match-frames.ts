import { Role } from './frame-roles.ts';
import { codeBuildingRules } from './rules/code-building.ts';
import { databaseRules } from './rules/databases.ts';
import { diagnosticsRules } from './rules/diagnostics.ts';
import { hostRules } from './rules/hosts.ts';
import { ioRules } from './rules/io.ts';
import { nativeWorkRules } from './rules/native-work.ts';
import { plumbingRules } from './rules/plumbing.ts';
import { threadingRules } from './rules/threading.ts';
import { userInterfaceRules } from './rules/user-interfaces.ts';

export const frameRules = [
  ...threadingRules,
  ...plumbingRules,
  ...hostRules,
  ...userInterfaceRules,
  ...ioRules,
  ...databaseRules,
  ...codeBuildingRules,
  ...diagnosticsRules,
  ...nativeWorkRules,
];

/** Names as a tree of their dotted parts, so that a long table costs no more than a short one. */
interface Prefix {
  longer: Map<string, Prefix>;
  /** Of the name that ends here. */
  roles: number;
  /** Patterns of the names that go on with a wildcard, by their roles. */
  wildcards: Map<number, string[]>;
  /** Compiled at first use: few prefixes occur in any one profile. */
  tests?: [roles: number, rest: RegExp][];
}

const newPrefix = (): Prefix => ({ longer: new Map(), roles: 0, wildcards: new Map() });
const root = newPrefix();

const toPattern = (part: string): string => part.replace(/[[\]$]/g, '\\$&').replaceAll('*', '.*');

function addName(name: string, roles: number): void {
  const parts = name.replaceAll('?', ' ').split(/[.+]/);
  let prefix = root;
  for (const [index, part] of parts.entries()) {
    if (part.includes('*')) {
      const rest = parts.slice(index).map(toPattern);
      prefix.wildcards.set(roles, [...(prefix.wildcards.get(roles) ?? []), rest.join('[.+/]')]);
      return;
    }
    const longer = prefix.longer.get(part) ?? newPrefix();
    prefix.longer.set(part, longer);
    prefix = longer;
  }
  prefix.roles |= roles;
}

for (const [roles, start, names] of frameRules) {
  for (const name of names.trim().split(/\s+/)) {
    addName(start + name, roles);
    if (name.endsWith('..ctor')) addName(start + name.replace(/\.ctor$/, '-ctor'), roles);
  }
}

function wildcardRoles(prefix: Prefix, name: string, start: number): number {
  prefix.tests ??= [...prefix.wildcards].map(([roles, rests]) => [roles, new RegExp(`(?:${rests.join('|')})$`, 'y')]);
  let all = 0;
  for (const [roles, rest] of prefix.tests) {
    rest.lastIndex = start;
    if (rest.test(name)) all |= roles;
  }
  return all;
}

/** Drops generic arguments, and gives a generated P/Invoke stub the name of its method. */
const plainName = (name: string): string =>
  /[`[|]/.test(name) && name[0] !== '['
    ? name.replace(/\[.*\](?=\.)|`\d+/g, '').replace(/<(\w+)>g____PInvoke\|.*/, '$1')
    : name;

/** Matches at least the names below a prefix, by their next `depth` parts. */
function patternOf({ longer, wildcards }: Prefix, depth: number): string {
  const parts = [...longer].map(
    ([part, prefix]) =>
      toPattern(part) + (depth > 1 && !prefix.roles ? `[.+/](?:${patternOf(prefix, depth - 1)})` : ''),
  );
  return [...parts, ...[...wildcards.values()].flat()].join('|');
}

/** Few functions have any role, and these rule most of the others out. A pattern of the whole tree is slower. */
const hasKnownStart = new RegExp(`^(?:${patternOf(root, 1)})`);
const mayHaveRole = new RegExp(`^(?:${patternOf(root, 5)})`);

const [dot, plus, slash] = ['.', '+', '/'].map((separator) => separator.charCodeAt(0));

function lookUp(name: string): number {
  let prefix: Prefix | undefined = root;
  let roles = 0;
  for (let start = 0, end = 0; end <= name.length; end++) {
    const code = end < name.length ? name.charCodeAt(end) : dot;
    if (code !== dot && code !== plus && code !== slash) continue;
    if (prefix.wildcards.size) roles |= wildcardRoles(prefix, name, start);
    prefix = prefix.longer.get(name.slice(start, end));
    if (!prefix) return roles;
    start = end + 1;
  }
  return roles | prefix.roles;
}

/** The roles that the tables give a frame of this name. */
export function rolesOfName(name: string): number {
  // The compiler's stub that waits for an async Main, in any type. `<Main>$` is the user's top-level statements.
  if (name.endsWith('.<Main>')) return Role.idles;
  if (!hasKnownStart.test(name)) return 0;
  const plain = plainName(name);
  return mayHaveRole.test(plain) ? lookUp(plain) : 0;
}

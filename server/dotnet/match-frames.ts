import { frameRules } from './frame-roles.ts';

/** `?` stands for a space, since spaces part the names. */
const toPattern = (name: string): string =>
  name
    .replace(/[.+[\]<>]/g, '\\$&')
    .replaceAll('*', '.*')
    .replaceAll('?', ' ');

const patterns = frameRules.map(([roles, start, names]) => ({
  roles,
  pattern: new RegExp(`^${toPattern(start)}(?:${names.split(' ').map(toPattern).join('|')})$`),
}));

/** Few functions have any role, and one test rules the others out. */
const anyRule = new RegExp(`^(?:${patterns.map(({ pattern }) => pattern.source.slice(1)).join('|')})`);

/** Drops generic arguments, and gives a generated P/Invoke stub the name of its method. */
const plainName = (name: string): string =>
  /[`[|]/.test(name) && name[0] !== '['
    ? name.replace(/\[.*\](?=\.)|`\d+/g, '').replace(/<(\w+)>g____PInvoke\|.*/, '$1')
    : name;

/** The roles that the table gives a frame of this name. */
export function rolesOfName(name: string): number {
  const plain = plainName(name);
  return anyRule.test(plain)
    ? patterns.reduce((all, { roles, pattern }) => (pattern.test(plain) ? all | roles : all), 0)
    : 0;
}

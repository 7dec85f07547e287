import { join } from 'node:path';

/** By its full path, since Windows would look in the current folder first. */
export const windowsTool = (name: string): string =>
  join(process.env.SystemRoot ?? 'C:\\Windows', 'System32', `${name}.exe`);

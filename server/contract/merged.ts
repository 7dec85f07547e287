/** Several snapshots open as one under their paths joined by a bar, which no file on Windows has in its name. */
export const mergedPath = (paths: string[]): string => paths.join('|');

export const splitMerged = (path: string): string[] => path.split('|');

export const mostMerged = 200;

/** Short enough for a heading or a file's name. */
export function nameMerged(path: string): string {
  const [first, ...others] = splitMerged(path);
  return others.length ? `${first} and ${others.length} more` : path;
}

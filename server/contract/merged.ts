/** Several snapshots open as one under their paths joined by a bar, which no file on Windows has in its name. */
export const mergedPath = (paths: string[]): string => paths.join('|');

/** The same for files that may have a bar in their own names, where only their number and names matter. */
export const nameRuns = (paths: string[]): string => mergedPath(paths.map((path) => path.replaceAll('|', '¦')));

export const splitMerged = (path: string): string[] => path.split('|');

export const mostMerged = 200;

/** In a comparison they are runs of one build, which are all open at once. */
export const mostRuns = 20;

/** Short enough for a heading or a file's name. */
export function nameMerged(path: string): string {
  const [first, ...others] = splitMerged(path);
  return others.length ? `${first} and ${others.length} more` : path;
}

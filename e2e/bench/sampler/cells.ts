/** Those of `all` that the environment variable lists between commas, or else the usual ones. */
export function chosen(variable: string, all: string[], usual = all): string[] {
  const names = process.env[variable]?.split(',') ?? usual;
  if (names.some((name) => !all.includes(name))) throw new Error(`${variable} takes any of ${all.join(',')}`);
  return names;
}

export const windowSeconds = (usual: number): number => Number(process.env.DOTFLAME_BENCH_SECONDS) || usual;

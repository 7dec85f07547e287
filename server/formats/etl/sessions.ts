/** PerfView and Visual Studio write each session of one recording to a file of its own, as in `x.kernel.etl`. */
const sessionName = /\.(kernel|user|clr|heap)\w*(\.\d+)?(?=\.etl$)/i;

/** The entries of a zip that make one trace with this one, itself among them. The first stands for all. */
export function sessionsOf(member: string, names: string[]): string[] {
  if (!/\.etl$/i.test(member)) return [member];
  const isDiagSession = names.some((name) => /^(metadata|\[Content_Types\])\.xml$/i.test(name));
  const stem = member.replace(sessionName, '');
  return names
    .filter((name) => /\.etl$/i.test(name) && (isDiagSession || name.replace(sessionName, '') === stem))
    .sort((a, b) => a.length - b.length);
}

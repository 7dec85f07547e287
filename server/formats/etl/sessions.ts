/** PerfView and Visual Studio write each session of one recording to a file of its own, as in `x.kernel.etl`. */
const sessionName = /\.(kernel|user|clr|heap)\w*(\.\d+)?(?=\.etl$)/i;

/** For each ETL entry of a zip, those that make one trace with it, itself among them. The first stands for all. */
export function groupSessions(names: string[]): Map<string, string[]> {
  const isDiagSession = names.some((name) => /^(metadata|\[Content_Types\])\.xml$/i.test(name));
  const [byStem, byName] = [new Map<string, string[]>(), new Map<string, string[]>()];
  for (const name of names.filter((name) => /\.etl$/i.test(name)).sort((a, b) => a.length - b.length)) {
    const stem = isDiagSession ? '' : name.replace(sessionName, '');
    const sessions = byStem.get(stem) ?? [];
    sessions.push(name);
    byStem.set(stem, sessions);
    byName.set(name, sessions);
  }
  return byName;
}

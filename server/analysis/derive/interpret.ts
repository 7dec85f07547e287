import type { Query } from '../../contract/query.ts';
import type { Dataset } from '../../model/dataset.ts';
import { allProcesses, findProcess, narrowToProcess, processIdOf, rankProcesses } from '../../model/processes.ts';
import { followAwaits } from './awaits/follow-awaits.ts';
import { applyClocks } from './clocks/apply-clocks.ts';
import { memoize, recentResults } from '../support/memo.ts';

const rankingOf = memoize(rankProcesses);
const recentProcesses = recentResults<Dataset, Dataset>(3);

function chooseProcess(decoded: Dataset, { process = '', thread = [] }: Partial<Query>): Dataset {
  if (!decoded.processes) return decoded;
  const ranked = rankingOf(decoded);
  // A link may name threads and no process.
  const owners = [...new Set(thread.map(processIdOf))];
  const chosen = findProcess(ranked, process || (owners.length > 1 ? allProcesses : (owners.at(0) ?? '')));
  return recentProcesses(decoded, chosen?.id ?? allProcesses, () => narrowToProcess(decoded, ranked, chosen));
}

/** The dataset that queries see. Awaits come before clocks, which move the moments at which samples were taken. */
export function interpret(decoded: Dataset, query: Partial<Query> = {}): Dataset {
  const dataset = applyClocks(followAwaits(chooseProcess(decoded, query)));
  return (query.inferred && dataset.withoutClocks) || dataset;
}

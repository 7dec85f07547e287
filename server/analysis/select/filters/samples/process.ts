import { notice } from '../../../../contract/notices.ts';
import { allProcesses, fitsProcess, processIdOf } from '../../../../model/processes.ts';
import type { SampleTransform } from './restriction.ts';

/** The dataset was narrowed to its process already, except for the rows that were derived since. */
export const keepProcess: SampleTransform = ({ processChoice, description, threads }, { rows }, { process }) => {
  const { chosen = String(description.processId), busiest = [] } = processChoice ?? {};
  const isKept =
    processChoice &&
    chosen !== allProcesses &&
    Uint8Array.from(threads, ({ id }) => Number(processIdOf(id) === chosen));
  const test = isKept ? { column: rows.thread, isKept } : undefined;
  if (!process || process === allProcesses || fitsProcess(process, chosen, description.program, processChoice?.name))
    return { test };
  const others = busiest.slice(0, 5).map(({ id, name }) => `${name} (${id})`);
  const message = `This snapshot has no process "${process}"${others.length ? `; its busiest are ${others.join(', ')}` : ''}.`;
  return { test, notices: [notice('no-process', message, { process })] };
};

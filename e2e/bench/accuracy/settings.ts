import type { CaseProgram } from '../../../server/testing/cases/catalog.ts';

/** The comma-separated values of DOTFLAME_ACCURACY_<name>, or else all the known ones. */
function chosen(name: string, known: string[]): string[] {
  const values = process.env[`DOTFLAME_ACCURACY_${name}`]?.split(',').filter(Boolean) ?? [];
  if (values.some((value) => !known.includes(value)))
    throw new Error(`Choose DOTFLAME_ACCURACY_${name} from ${known.join(', ')}.`);
  return values.length ? [...new Set(values)] : known;
}

export const chosenRuntimes = (): number[] => chosen('RUNTIMES', ['8', '10']).map(Number);

/** Whether to record all again (the default), only what is missing, or nothing. */
export const recordingMode = (): string => chosen('RECORD', ['all', 'missing', 'none'])[0];

export function chosenPrograms(programs: CaseProgram[]): CaseProgram[] {
  const scored = programs.filter(({ set }) => set !== 'regression');
  const sets = chosen('SETS', [...new Set(scored.map(({ set }) => set))]);
  const inSets = sets.flatMap((each) => scored.filter(({ set }) => set === each));
  const names = chosen(
    'PROGRAMS',
    inSets.map(({ name }) => name),
  );
  return inSets.filter(({ name }) => names.includes(name));
}

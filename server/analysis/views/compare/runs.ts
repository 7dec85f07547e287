import { DotflameError } from '../../../contract/errors.ts';
import type { Change } from '../../../contract/format-change.ts';
import type { Query } from '../../../contract/query.ts';
import type { Dataset } from '../../../model/dataset.ts';
import type { FilteredProfile } from '../../select/filters/filtered-profile.ts';
import { sumOf } from '../../support/sums.ts';

export type Sides<Value> = Record<'before' | 'after', Value>;

/** What is compared: one or more runs of each build. The query is in the terms of the first that came after. */
export type Runs = Sides<Dataset[]>;

/** One of those under the query. Lists of them, and of a value for each, have the later side first. */
export interface Run {
  dataset: Dataset;
  isAfter: boolean;
  /** What messages call it. */
  name: string;
  /** With its own keys and threads. */
  query: Query;
  profile: FilteredProfile;
  sharedOf: Int32Array;
  /** Turns the profile's values into those that are compared. */
  factor: number;
  /** Turns its running time into that at the earlier side's speed of the machine. */
  pace: number;
}

/** The mean of each side. */
export function meansOf(runs: Pick<Run, 'isAfter'>[], values: ArrayLike<number>): Omit<Change, 'noise'> {
  const afterCount = sumOf(runs, ({ isAfter }) => Number(isAfter));
  let [before, after] = [0, 0];
  for (let run = 0; run < runs.length; run++)
    if (run < afterCount) after += values[run] / afterCount;
    else before += values[run] / (runs.length - afterCount);
  return { before, after };
}

const contents: Record<string, string | undefined> = {
  stacks: 'the stacks of one moment',
  counters: 'counters',
  case: 'a case, which the page compares with another case',
};

export function requireComparable(datasets: Dataset[]): void {
  const isOnlyHeap = ({ heap, description }: Dataset): boolean => !!heap && /heap|stacks/.test(description.payloadType);
  if (datasets.some(isOnlyHeap)) {
    if (datasets.every(({ heap }) => heap)) return;
    throw new DotflameError('usage', 'Only one side holds a heap: compare two heap snapshots, or two recordings.');
  }
  const content = datasets.map(({ description }) => contents[description.payloadType]).find(Boolean);
  if (content)
    throw new DotflameError('usage', `One side holds only ${content}: compare two recordings, or two heap snapshots.`);
}

import type { ProcessChoice } from '../contract/schemas/summary.ts';
import { isProfiler } from '../dotnet/profilers.ts';
import { keepRows } from './builders.ts';
import { SampleType, timeRows, type Dataset, type Process } from './dataset.ts';

export const allProcesses = 'all';
const mostListed = 200;

export const processIdOf = (threadId: string): string => threadId.split('/')[0];

const plainName = (name: string): string => name.toLowerCase().replace(/\.(exe|dll)$/, '');

/** By id, or by name with or without its ending. */
export const fitsProcess = (wanted: string, id: string, ...names: (string | undefined)[]): boolean =>
  wanted === id || names.some((name) => !!name && plainName(name) === plainName(wanted));

export interface RankedProcess extends Process {
  running: number;
}

/** Busiest first. Without samples, the one with most events counts as the busiest. */
export function rankProcesses(dataset: Dataset): RankedProcess[] {
  const ranked = new Map((dataset.processes ?? []).map((each) => [each.id, { ...each, running: 0, events: 0 }]));
  const owners = dataset.threads.map(({ id }) => ranked.get(processIdOf(id)));
  const { thread, weight, sampleType } = timeRows(dataset);
  for (let row = 0; row < thread.length; row++) {
    const owner = owners[thread[row]];
    if (owner && (sampleType?.[row] ?? 0) <= SampleType.onCpu) owner.running += weight[row];
  }
  for (const { rows } of dataset.metrics.slice(1))
    for (const each of rows.thread) if (owners[each]) owners[each].events++;
  for (const each of ranked.values()) each.events += each.runtime?.gcs.length ?? 0;
  return [...ranked.values()].sort((a, b) => b.running - a.running || b.events - a.events);
}

/** The busiest that fits, or else the busiest .NET process that is no profiler. Undefined stands for all. */
export function findProcess(ranked: RankedProcess[], wanted: string): RankedProcess | undefined {
  if (wanted === allProcesses) return undefined;
  const subjects = ranked.filter(
    ({ isDotNet, name, description }) => isDotNet && !isProfiler(description.program ?? name),
  );
  // BenchmarkDotNet's host is the profiler of the process that it starts, and under any name.
  return (
    ranked.find(({ id, name, description }) => fitsProcess(wanted, id, name, description.program)) ??
    subjects.find(({ measuredMs, name }) => measuredMs || /-(Job-\w+|DefaultJob)(-\d+)?(\.exe)?$/.test(name)) ??
    subjects.at(0)
  );
}

/** The dataset as if only that process had been recorded. Indexes into its tree and threads stay as they are. */
export function narrowToProcess(dataset: Dataset, ranked: RankedProcess[], process: Process | undefined): Dataset {
  const busiest = ranked
    .filter((each, place) => place < mostListed || each.isDotNet || each === process)
    .slice(0, 2 * mostListed)
    .map(({ id, name, description, isDotNet, running }) => ({
      id,
      name: description.program ?? name,
      isDotNet,
      running,
    }));
  const processChoice: ProcessChoice = {
    chosen: process?.id ?? allProcesses,
    name: process?.name,
    count: ranked.length,
    busiest,
  };
  if (!process) return { ...dataset, processes: undefined, processChoice };
  const { id, name, description, runtime, measuredMs, warnings } = process;
  const isKept = dataset.threads.map((thread) => processIdOf(thread.id) === id);
  const [first, ...others] = dataset.metrics.map(({ info, rows }) => ({
    info,
    rows: keepRows(rows, (row) => isKept[rows.thread[row]]),
  }));
  const prefix = `${name} (${id}): `;
  const message = `The file has ${ranked.length} processes, and this is ${description.program ?? name} (${id}); --process chooses another, or all.`;
  return {
    ...dataset,
    processes: undefined,
    processChoice,
    description: { ...dataset.description, ...description, processId: parseInt(id) },
    threads: dataset.threads.map((each, index) =>
      isKept[index] ? { ...each, name: each.name.slice(prefix.length) } : each,
    ),
    metrics: [first, ...others],
    runtime,
    measuredMs,
    warnings: [...dataset.warnings, ...warnings, { code: 'one-process', message }],
  };
}

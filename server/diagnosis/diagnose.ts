import { usableMetrics } from '../analysis/select/filters/metric.ts';
import { memoize } from '../analysis/support/memo.ts';
import { sumOf } from '../analysis/support/sums.ts';
import { summarizeStacks } from '../analysis/views/stacks/stacks.ts';
import { describeMemory } from '../contract/memory.ts';
import { isOfHeap } from '../contract/metric-labels.ts';
import { defaultQuery } from '../contract/query.ts';
import type { Findings } from '../contract/schemas/diagnosis.ts';
import { timeRows, type Dataset } from '../model/dataset.ts';
import { findDebugBuild, findFailingRoutes, findRefusingRoutes } from './causes/asides.ts';
import { findHangs } from './causes/hangs.ts';
import { findMemoryCauses } from './causes/leaks.ts';
import { findNativeGrowth } from './causes/native-growth.ts';
import { findHeapGrowth, findLastingSymptoms } from './causes/symptoms.ts';
import type { Claim } from './claim.ts';
import { judgeAccounts } from './judge.ts';
import { openAccounts } from './ledgers/accounts.ts';
import { summarizeHeap } from './ledgers/heap.ts';
import {
  listBusyThreads,
  mergeParts,
  summarizeCounters,
  summarizeThreads,
  summarizeTime,
  type Summary,
} from './ledgers/parts.ts';
import { bookTime } from './ledgers/time.ts';
import { rank, writeLink } from './rank.ts';

/** Keeps the ledger of the question that this kind of snapshot can answer. */
function examine(dataset: Dataset, measured: boolean): [Summary, Claim[]] {
  const leaks = dataset.heap ? findMemoryCauses(dataset, undefined, defaultQuery) : [];
  if (dataset.stacks) {
    const stacks = summarizeStacks(dataset, defaultQuery);
    const hangs = findHangs(stacks);
    // A dump answers both questions, and only its findings say which one was asked.
    const ranOut = stacks.crash?.exceptions.some(({ type }) => type === 'OutOfMemoryException');
    const isHung = hangs.some(({ kind, isAside }) => /crash|deadlock/.test(kind) || !(isAside || leaks.length));
    if (dataset.heap && (ranOut || !isHung)) {
      const heap = summarizeHeap(dataset);
      return [{ ...heap, unmeasured: [...listBusyThreads(stacks), ...heap.unmeasured] }, [...hangs, ...leaks]];
    }
    const threads = summarizeThreads(stacks);
    const memory = dataset.memory ? [{ text: describeMemory(dataset.memory) }] : [];
    return [{ ...threads, unmeasured: [...threads.unmeasured, ...memory] }, [...hangs, ...leaks]];
  }
  // In a trace that was made for its heap, the one collection and its pause are the recorder's own doing.
  if (dataset.heap && isOfHeap(usableMetrics(dataset).at(0)?.info)) return [summarizeHeap(dataset), leaks];
  if (dataset.description.payloadType === 'counters') return [summarizeCounters(dataset), findLastingSymptoms(dataset)];
  const ledger = bookTime(dataset, { ...defaultQuery, measured });
  const accounts = openAccounts(ledger);
  // A part of the time says nothing of what matters in the whole.
  if (dataset.description.timeLabel) return [summarizeTime(ledger, accounts), []];
  const asides = [
    ...findFailingRoutes(dataset),
    ...findRefusingRoutes(dataset),
    ...(measured ? [] : [...findHeapGrowth(dataset), ...findNativeGrowth(dataset)]),
    ...leaks,
    ...findDebugBuild(ledger),
  ];
  return [
    summarizeTime(ledger, accounts),
    [...judgeAccounts(ledger, accounts), ...asides.map((claim) => ({ ...claim, isAside: true }))],
  ];
}

/** Where it went, and the causes among that. docs/reference.md says how. */
export const diagnose = memoize((dataset: Dataset): Findings => {
  const measured = timeRows(dataset).node.length > 0 && !!dataset.measuredMs?.length;
  const [summary, claims] = examine(dataset, measured);
  const parts = mergeParts(summary.parts).map(({ link, ...part }) => ({
    ...part,
    query: writeLink(dataset, link, measured),
  }));
  const unmeasured = summary.unmeasured.map(({ link, ...lead }) => ({
    ...lead,
    query: link && writeLink(dataset, link, measured),
  }));
  return {
    findings: rank(dataset, claims, measured),
    ledger: {
      ...summary,
      label: summary.label + (measured ? ' in the measured iterations' : ''),
      total: sumOf(parts, ({ amount }) => amount),
      parts,
      unmeasured,
    },
  };
});

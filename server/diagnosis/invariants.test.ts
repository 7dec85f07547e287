// The first finding is a property of the program, and not of how its code is cut up or how it was recorded.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stateTotals } from '../analysis/derive/states/totals.ts';
import { sumOf } from '../analysis/support/sums.ts';
import { defaultQuery } from '../contract/query.ts';
import { SampleType, timeRows } from '../model/dataset.ts';
import { drawProfile } from '../testing/drawn-profile.ts';
import { diagnose } from './diagnose.ts';

const core = 'System.Private.CoreLib!System.';
const pool = `${core}Threading.PortableThreadPool+WorkerThread.WorkerThreadStart`;
const request = `${pool};${core}Threading.ThreadPoolWorkQueue.Dispatch`;

/** What lies beneath the faulty method, whether its thread runs there, and the finding that is due. */
const faults = [
  [`${core}Text.Json.JsonSerializer.Serialize`, true, 'dominant-method'],
  [`${core}GC.AllocateNewArray;native![Garbage collection]`, true, 'gc'],
  [`${core}Runtime.EH.DispatchEx`, true, 'exceptions'],
  [`${core}Text.RegularExpressions.Regex..ctor`, true, 'recompilation'],
  ['Serilog!Serilog.Core.Logger.Write', true, 'logging'],
  ['Npgsql!Npgsql.NpgsqlCommand.ExecuteReader', false, 'blocking-io'],
  [`${core}Threading.Tasks.Task.Wait;${core}Threading.Tasks.Task.InternalWaitCore`, false, 'sync-over-async'],
  [`${core}Threading.Monitor.Enter_Slowpath`, false, 'lock'],
  [`${core}Threading.Thread.Sleep`, false, 'blocking-call'],
] as const;

const programs = fc.record({
  fault: fc.constantFrom(...faults),
  faultMs: fc.integer({ min: 60, max: 200 }),
  ordinaryMs: fc.array(fc.integer({ min: 1, max: 8 }), { minLength: 1, maxLength: 5 }),
  threads: fc.integer({ min: 1, max: 4 }),
});
const unchanged = { name: 'Orders.Price', parts: 0, isInlined: false, rounds: 20, idle: 0, noise: 0, queued: 0 };

function record({ fault: [beneath, runs], faultMs, ordinaryMs, threads }, changes = {}) {
  const { name, parts, isInlined, rounds, idle, noise, queued } = { ...unchanged, ...changes };
  const caller = `${request};Api.Checkout${isInlined ? '' : `;${name}`}`;
  const callers = parts ? Array.from({ length: parts }, (_, part) => `${caller};Orders.Part${part}`) : [caller];
  const work = [
    ...callers.map((each) => [`${each};${beneath}`, faultMs / callers.length, runs]),
    ...ordinaryMs.map((ms, route) => [`${request};Api.Route${route}`, ms, true]),
    ...Array.from({ length: noise }, (_, index) => [
      `${request};Noise.Step${index};${faults[index][0]}`,
      0.5,
      faults[index][1],
    ]),
  ];
  const round = [
    ...work.flatMap(([stack, ms, isOn]) => [
      [stack, ms, isOn ? SampleType.onCpu : SampleType.offCpu],
      ...(isOn && queued ? [[stack, ms * queued, SampleType.preempted]] : []),
    ]),
    [pool, 10, SampleType.offCpu],
  ];
  const lengthMs = rounds * sumOf(round, ([, ms]) => ms);
  const parked = [pool, `Worker.Loop;${core}Threading.Thread.Sleep`, `Worker.Take;${core}Threading.SemaphoreSlim.Wait`];
  const rows = [
    ...Array.from({ length: threads }, (_, thread) =>
      Array(rounds)
        .fill(round)
        .flat()
        .map((row) => [thread, ...row]),
    ).flat(),
    ...Array.from({ length: idle }, (_, index) => [100 + index, parked[index % 3], lengthMs, SampleType.offCpu]),
  ];
  const profile = drawProfile(rows.map(([thread, stack, ms]) => `${thread}: ${stack} ${ms.toFixed(4)}`).join('\n'), {
    sampler: 'perf',
  });
  timeRows(profile).sampleType = Uint8Array.from(rows, (row) => row[3]);
  return profile;
}

const options = { seed: 24, numRuns: 40 };

test('every millisecond of work and of waiting in it is booked once', () =>
  fc.assert(
    fc.property(programs, fc.nat(9), fc.nat(3), (program, noise, queued) => {
      const profile = record(program, { noise, queued });
      const { running, blocked, preempted } = stateTotals(profile, defaultQuery);
      const { ledger, findings } = diagnose(profile);
      expect(sumOf(ledger.parts, ({ amount }) => amount)).toBeCloseTo(running + blocked + preempted, 3);
      expect(sumOf(findings, ({ impact }) => impact.share)).toBeLessThan(1 + 1e-9);
    }),
    options,
  ));

test.each([
  ['as it is', fc.constant({})],
  ['with its method split into callees', fc.record({ parts: fc.integer({ min: 3, max: 10 }) })],
  ['with its method renamed', fc.record({ name: fc.stringMatching(/^Q[a-z]{1,8}\.Z[a-z]{1,8}$/) })],
  ['with its method inlined', fc.constant({ isInlined: true })],
  ['recorded twice as long', fc.constant({ rounds: 40 })],
  ['beside idle threads', fc.record({ idle: fc.integer({ min: 1, max: 200 }) })],
  ['beside cheap noise', fc.record({ noise: fc.integer({ min: 1, max: 9 }) })],
  ['on a busy machine', fc.record({ queued: fc.integer({ min: 1, max: 3 }) })],
])('the first finding is the fault of a program %s', (_, changed) =>
  fc.assert(
    fc.property(programs, changed, (program, changes) => {
      const { name, isInlined } = { ...unchanged, ...changes };
      const [first] = diagnose(record(program, changes)).findings;
      expect(first).toMatchObject({ kind: program.fault[2], isUncertain: false });
      expect(first.title).toContain(isInlined ? 'Api.Checkout' : name);
    }),
    options,
  ),
);

test('a huge profile, whose small rows are booked together, keeps its total and its shares', () => {
  const round = 'Main;Parse 0.07\nMain;Check 0.01\nMain;Check 0.01\nMain;Save 0.01';
  const { ledger } = diagnose(drawProfile(Array(61_234).fill(round).join('\n')));
  expect(ledger.total).toBeCloseTo(6123.4, 3);
  expect(ledger.parts[0].owner).toBe('Parse');
  expect(ledger.parts[0].amount / ledger.total).toBeCloseTo(0.7, 2);
});

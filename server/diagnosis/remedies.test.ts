// Each program is recorded as a user would, and then run again with the finding's advice followed.
// It needs a machine that does nothing else, so it runs only as `npm test -- remedies`.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, describe, expect, test } from 'vitest';
import { listCases, publishCases } from '../testing/cases/catalog.ts';
import { attach } from '../testing/cases/recorders.ts';
import { whileWarm } from '../testing/cases/steady-run.ts';
import { dotflameJson, helperRoot, tempFolder } from '../testing/programs.ts';
import { advice } from './words/advice.ts';

const remedies: [name: string, kind: string, title: RegExp, advice?: string][] = [
  ['regex-per-call', 'recompilation', /regular expression .* RegexPerCall\./, advice.keepRegex],
  ['options-per-call', 'recompilation', /serializer .* OptionsPerCall\./, advice.keepBuilt],
  ['parse-by-catch', 'exceptions', /ParseByCatch\.ReadAmount spends .* FormatException/, advice.testFirst],
  ['append-to-string', 'dominant-method|gc', /AppendToString\./, advice.buildString],
  ['track-everything', 'dominant-method', /TrackEverything\.Step .* DbContext\.SaveChanges/, advice.clearTracker],
  ['large-arrays', 'gc', /LargeArrays\.Step allocates on the large object heap/, advice.rentArrays],
  ['forced-collections', 'gc', /^Forced collections: ForcedCollections\.Step/, advice.leaveCollections],
  ['survivors', 'gc', /Survivors\.Step allocates/, advice.reuseObjects],
  ['log-each-item', 'logging', /LogEachItem\.Step/, advice.logLess],
  ['commit-each-row', 'blocking-io', /CommitEachRow\..* commits/, advice.transaction],
  ['flush-each-line', 'blocking-io', /FlushEachLine\.Step .* flushing/, advice.flushLess],
  ['unread-output', 'blocking-call', /^Child processes: UnreadOutput\.Convert/, advice.readOutput],
  ['call-under-lock', 'lock', /holder is waiting for a dependency in CallUnderLock\./, advice.leaveLock],
  ['call-under-semaphore', 'async-lock', /holder .* CallUnderSemaphore\.BookAsync/, advice.leaveLock],
  ['block-on-task', 'sync-over-async', /BlockOnTask\.QuoteAsync/, advice.awaitIt],
  ['sleep-in-request', 'blocking-call', /SleepInRequest\.ThrottleAsync .* Thread\.Sleep/, advice.awaitIt],
  ['call-for-each-item', 'repeated-calls', /CallForEachItem\.PriceAsync makes 20 per request[^;]*$/, advice.batch],
  ['few-connections', 'connection-queue', /FewConnections\.DescribeAsync/, advice.moreConnections],
  [
    'timer-holds-lock',
    'lock',
    /ReadRate .* sleeping in TimerHoldsLock\.Reload.*, for \d+ ms every (1\.0\d s|9\d\d ms)/,
  ],
  ['await-mail', 'slow-dependency', /AwaitMail\.DeliverAsync waits/],
  ['retry-with-pause', 'retries', /RetryWithPause\.Step .* TimeoutException/],
  ['retry-on-refusal', 'retries', /RetryOnRefusal\.FindAsync .* failed calls/],
];

test('every kind of advice has a program', () => {
  expect(new Set(remedies.flatMap(([, , , text]) => text ?? []))).toEqual(new Set(Object.values(advice)));
});

describe.runIf(process.env.DOTFLAME_TEST_REMEDIES === '1')('on a quiet machine', () => {
  let command: string[];
  beforeAll(async () => {
    // Its files are written beside it, and a temporary folder may lie in memory.
    command = await publishCases({ project: 'Cases.Remedies', runtime: 10 }, join(helperRoot, 'artifacts', 'remedies'));
  }, 300_000);

  test.each(remedies)('%s is found as %s, and its advice makes it faster', async (name, kind, title, text) => {
    const program = (await listCases(command)).find((each) => each.name === name);
    const file = join(tempFolder(), 'x.nettrace');
    const flags = program.loads.length || name === 'await-mail' ? ['--requests'] : [];
    await whileWarm(command, program, (pid) =>
      attach('dotflame', pid, name === 'timer-holds-lock' ? 8 : 4, file, flags),
    );
    const [first] = (await dotflameJson('report', file, '--json')).findings;
    expect(first).toMatchObject({
      kind: expect.stringMatching(`^(${kind})$`),
      title: expect.stringMatching(title),
      advice: expect.stringContaining(text ?? ''),
      isUncertain: false,
    });
    if (name === 'track-everything') expect(first).toMatchObject({ file: 'Storage.cs', line: 74 });
    if (name === 'regex-per-call') expect(first).toMatchObject({ file: 'Processor.cs', line: 23 });
    if (!text) return;
    const rateOf = async (CASES_FIXED: string) => {
      const { facts, clocks } = await whileWarm(command, program, () => sleep(1000), { CASES_FIXED });
      return facts.operations / clocks.elapsedMs;
    };
    expect((await rateOf('1')) / (await rateOf('0'))).toBeGreaterThan(1.5);
  });
});

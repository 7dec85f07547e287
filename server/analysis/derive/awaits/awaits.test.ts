import { describe, expect, test } from 'vitest';
import { defaultQuery, type Query } from '../../../contract/query.ts';
import { runQuery } from '../../../queries/run.ts';
import { committedRecording, openProfile } from '../../../testing/recordings.ts';

async function open(name: string) {
  const dataset = await openProfile(committedRecording(name));
  return (changes: Partial<Query>, column = 'inclusive') => {
    const page = { table: 'inclusive', offset: 0, limit: 1000 } as const;
    const { rows, total } = runQuery('hotspots', [dataset], { ...defaultQuery, ...changes }, page);
    const valueOf = (label: string) =>
      rows.filter(({ method }) => method.label === label).reduce((sum, row) => sum + row[column], 0);
    return Object.assign(valueOf, { total });
  };
}

const expectNear = (actual: number, expected: number) => {
  expect(actual).toBeGreaterThan(0.85 * expected);
  expect(actual).toBeLessThan(1.15 * expected);
};

describe.each(['', '.dotnet-trace'])('in the recordings yield%s and awaits', (recorder) => {
  test('work after a yield is under the method that awaited', async () => {
    const ask = await open(`yield${recorder}`);
    const running = ask({});
    expectNear(running('SharedYield.Checkout'), 1080);
    expectNear(running('SharedYield.Browse'), 120);
    expect(ask({ metric: 'await' }).total).toBeLessThan(100);

    const asRecorded = ask({ showPlumbing: true });
    expect(asRecorded.total).toBeCloseTo(running.total);
    expect(asRecorded('SharedYield.Checkout')).toBeLessThan(200);
  });

  test('each wait counts once, and work that is awaited is no wait', async () => {
    const ask = await open(`awaits${recorder}`);
    const awaiting = ask({ metric: 'await' });
    expectNear(awaiting('Awaits.ThroughLevels'), 300);
    expectNear(awaiting('Awaits.FanOut'), 900);
    expectNear(awaiting('Awaits.Signalled'), 300);
    expectNear(awaiting('Awaits.QueueUp'), 300);
    expectNear(awaiting('[Task.Delay]'), 1200);
    expect(awaiting('Awaits.Offload')).toBeLessThan(50);
    expectNear(ask({ state: 'all' })('Awaits.Offload'), 300);
  });
});

test("dotflame's own recording tells what was awaited, and follows an await that has no events", async () => {
  const ask = await open('awaits');
  const awaiting = ask({ metric: 'await' });
  expectNear(awaiting('[SemaphoreSlim]'), 300);
  expectNear(awaiting('Awaits.Receive'), 300);
  expectNear(awaiting.total, 2100);
  expectNear(ask({ focus: 'Awaits.RunAll', state: 'all' })('Awaits.Receive'), 300);
});

test('without evidence, work after an await is unattributed', async () => {
  const ask = await open('awaits.dotnet-trace');
  expect(ask({ focus: 'Awaits.RunAll' })('Awaits.Receive')).toBeLessThan(30);
  expectNear(ask({ focus: '[unattributed]', state: 'all' })('Awaits.Receive'), 300);
});

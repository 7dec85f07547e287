import { join } from 'node:path';
import { expect, test } from 'vitest';
import { recordCommand } from '../testing/cases/recorders.ts';
import { recordService } from '../testing/orders/record-service.ts';
import { dotflameJson, dotnet, tempFolder, workloadDll } from '../testing/programs.ts';

// What slices cost is in the benchmark. These hold what they say against the program's and the clients' own counts.

test('a storm of exceptions is taken in slices, and its count is an estimate near the truth', async () => {
  const file = join(tempFolder(), 'out.nettrace');
  const printed = await recordCommand('dotflame', [dotnet, workloadDll, 'exception-flood', '--seconds', '8'], file, [
    '--show-child-io',
  ]);
  const { total, rows, warnings } = await dotflameJson('top', file, '--metric', 'exceptions', '--json');
  expect(warnings).toContainEqual(
    expect.stringMatching(/exceptions were recorded for \d+% of the time, so their counts are estimates/),
  );
  expect(total / Number(/Rejected (\d+)/.exec(printed)?.[1])).toSatisfy((ratio: number) => ratio > 0.75 && ratio < 1.3);
  expect(rows[0].name).toContain('ParseQuantity');
});

test("beside many threads the runtime's sampler is taken in slices, and agrees with the program's own clock", async () => {
  const recordBeside = async (threads: number, seconds: number) => {
    const file = join(tempFolder(), 'out.nettrace');
    const command = [dotnet, workloadDll, 'cycle', '--seconds', String(seconds), '--threads', String(threads)];
    const printed = await recordCommand('dotflame', command, file, ['--sampler', 'runtime', '--show-child-io']);
    const { rows, warnings } = await dotflameJson('top', file, '--state', 'all', '--json', '-n', '500');
    const msIn = (method: string): number => rows.find(({ name }) => name.endsWith(`Cycle.${method}`)).inclusive;
    return { msIn, timed: JSON.parse(/{.*}/.exec(printed)?.[0] ?? ''), warnings: warnings.join() };
  };
  const [few, many] = await Promise.all([recordBeside(4, 1), recordBeside(500, 6)]);
  expect(few.warnings).not.toContain('samples were recorded');
  const { msIn, timed, warnings } = many;
  expect(warnings).toMatch(/samples were recorded for \d+% of the time.*estimate/);
  const allMs = timed.WaitLong + timed.WaitBriefly + timed.Work;
  expect(Math.abs(msIn('Repeat') / allMs - 1)).toBeLessThan(0.1);
  for (const method of ['WaitLong', 'WaitBriefly'])
    expect(Math.abs(msIn(method) - timed[method]) / allMs, method).toBeLessThan(0.15);
});

test('under heavy traffic, calls and awaits are taken in slices, and routes are still counted and explained', async () => {
  const { file, client } = await recordService({
    scenario: 'orders',
    recorder: 'dotflame',
    flags: ['--requests'],
    warmUp: { seconds: 1 },
    load: { seconds: 8 },
    more: [{ route: 'GET /steps/{id}', clients: 2, pauseMs: 0 }],
  });
  const { routes, warnings } = await dotflameJson('requests', file, '--json');
  expect(warnings).toEqual([expect.stringContaining('calls and awaits were recorded for')]);
  const route = (name: string) => routes.find((each) => each.name === name);
  for (const { name, count, open } of client.routes.filter((each) => each.name !== 'GET /health'))
    expect(route(name), name).toMatchObject({ count, open, untimed: 0 });

  const { calls, count, total, time } = route('GET /legacy');
  expect(calls).toMatchObject([{ kind: 'http', perRequest: 1, count, method: { label: 'Supplier.GetLegacyQuote' } }]);
  expect(calls[0].total).toBeGreaterThan(total / 2);
  expect(time.running + time.blocked + time.awaiting).toBeCloseTo(total, 1);
});

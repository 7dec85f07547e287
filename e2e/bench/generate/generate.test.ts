import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { dotflameJson, tempFolder } from '../../../server/testing/programs.ts';
import { writeBigProfile } from './big-profile.ts';
import { netperfOfSamples } from './netperf.ts';
import { oddShapes } from './odd-shapes.ts';
import { writeRequests } from './requests/write-requests.ts';
import { writeText } from './write-text.ts';

async function parsed(write: (file: string) => void) {
  const file = join(tempFolder(), 'input');
  write(file);
  return dotflameJson('parse', file, '--max-depth', '1');
}

test('a big profile opens whole', async () => {
  const { snapshot } = await parsed((file) => writeBigProfile(file, 20_000));
  expect(snapshot).toMatchObject({ format: 'speedscope', threadCount: 8, warnings: [] });
  expect(snapshot.nodeCount).toBeGreaterThan(20_000);
});

test('a .netperf opens whole, with names', async () => {
  const { snapshot, hotspots } = await parsed((file) =>
    writeFileSync(file, Buffer.concat([...netperfOfSamples(4001)])),
  );
  expect(snapshot).toMatchObject({ format: 'netperf', threadCount: 4, warnings: [] });
  expect(hotspots.inclusive[0]).toMatchObject({ module: 'Shop', name: 'Shop.Type0.Method0' });
});

test('a trace of requests has each one, with its calls and its awaits', async () => {
  const file = join(tempFolder(), 'input.nettrace');
  const written = writeRequests(file, 2000);
  const { routes, routeCount, missing, unattributed } = await dotflameJson('requests', file, '--json');
  const sum = (rows: { count: number }[]) => rows.reduce((total, { count }) => total + count, 0);
  expect([routeCount, routes.length, missing]).toEqual([40, 40, []]);
  expect({ requests: sum(routes), calls: sum(routes.flatMap(({ calls }) => calls)) }).toEqual(written);
  expect(unattributed.awaiting).toBeLessThan(0.01);
});

test.each([
  ['recursion', 1, 396],
  ['threads', 200, 2000],
  ['functions', 1, 9527],
  ['hour', 8, 8 * 3_600_000],
])('the shape %s has its threads and its total', async (shape, threadCount, total) => {
  const { snapshot, callTree } = await parsed((file) => writeText(file, (write) => oddShapes[shape](write, 200)));
  expect([snapshot.threadCount, callTree.inclusiveTime]).toEqual([threadCount, total]);
});

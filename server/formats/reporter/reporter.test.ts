import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { expectDamageSurvived } from '../../testing/damage.ts';
import { corpus, dotflameJson, skipCorpus } from '../../testing/programs.ts';
import { exclusiveOf, inclusiveOf, readBytes, stacksOf } from '../../testing/read-text-support.ts';

type Entry = [name: string, total: number, own: number];

const reportOf = (...functions: Entry[][]) =>
  `<?xml version="1.0"?>\n<Report>${functions
    .map(
      ([[name, total, own], ...instances]) =>
        `<Function FQN="${name}" TotalTime="${total}" OwnTime="${own}">${instances
          .map(
            ([stack, ofStack, ownOfStack]) =>
              `<Instance CallStack="${stack}" TotalTime="${ofStack}" OwnTime="${ownOfStack}" />`,
          )
          .join('')}</Function>\n`,
    )
    .join('')}</Report>`;

const report = reportOf(
  [
    ['Shop.Program.Main', 100, 10],
    ['Main', 100, 10],
  ],
  [
    ['Shop.Cart.Total', 60, 50],
    ['Main/Invoke/Total', 60, 20],
    ['Main/Invoke/Total/Total', 30, 30],
  ],
  // Only its heaviest stack is given, and that has more time than Main has left.
  [
    ['Shop.Mail.Send', 70, 70],
    ['Main/Send', 40, 40],
  ],
  [['Shop.Log.Write', 5, 4]],
);

test('the totals are exact, and the tree claims only what the call stacks give', () => {
  const dataset = readBytes(report);
  expect(inclusiveOf(dataset)).toMatchObject({
    'Shop.Program.Main': 100,
    'Shop.Cart.Total': 60,
    'Shop.Mail.Send': 70,
    'Shop.Log.Write': 5,
  });
  expect(exclusiveOf(dataset)).toMatchObject({
    'Shop.Program.Main': 10,
    'Shop.Cart.Total': 50,
    'Shop.Mail.Send': 70,
    'Shop.Log.Write': 4,
  });
  expect(stacksOf(dataset)).toMatchObject({
    'Shop.Program.Main;[Invoke];Shop.Cart.Total;Shop.Cart.Total': 30,
    '[callers not in the report];Shop.Log.Write': 4,
  });
  expect(dataset.warnings[0].message).toContain('counts time twice');
});

test('a stack that two functions share gives neither of them a callee', () => {
  const shared = reportOf(
    [
      ['A.Run', 9, 0],
      ['Run', 9, 0],
    ],
    [
      ['B.Run', 9, 0],
      ['Run', 9, 0],
    ],
    [
      ['C.Go', 5, 5],
      ['Run/Go', 5, 5],
    ],
  );
  expect(stacksOf(readBytes(shared))).toMatchObject({ '[Run];C.Go': 5 });
});

test('a truncated or damaged report is refused', () => {
  expect(() => readBytes(report.slice(0, -5))).toThrow('truncated');
  expectDamageSurvived(report);
});

test.skipIf(skipCorpus)("the tables of a real report are the report's own, and nothing is blamed", async () => {
  const file = join(corpus, 'reporter-xml', 'report.xml');
  const stated = [...readFileSync(file, 'utf8').matchAll(/FQN="(.*?)" TotalTime="(\d+)" OwnTime="(\d+)"/g)];
  const { rows } = await dotflameJson('top', file, '--json', '-n', '100');
  expect(
    rows.map(({ name, inclusive, exclusive }: Record<string, string>) => `${name} ${inclusive} ${exclusive}`).sort(),
  ).toEqual(
    stated
      .map(([, name, total, own]) => `${name.replaceAll('&lt;', '<').replaceAll('&gt;', '>')} ${total} ${own}`)
      .sort(),
  );
  expect((await dotflameJson('report', file, '--json')).findings).toEqual([]);
});

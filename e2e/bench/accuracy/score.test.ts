import { expect, test } from 'vitest';
import { score } from './score.ts';
import { methodsOfTopN } from './top-n.ts';

const truth = { cause: 'It copies', methods: ['Writer.ToCsv'], secondaryEffects: ['GC', 'allocat'] };
const healthy = { cause: null, methods: [], secondaryEffects: [] };
const sure = (title: string) => ({ kind: 'some-kind', title });
const unsure = (title: string) => ({ ...sure(title), isUncertain: true });

test.each([
  ['Writer.ToCsv spends 80% in String.Concat', true, 0, 0],
  ['Shop.Writer.ToCsv.lambda is hot', true, 0, 0],
  ['Writer.ToCsvAsync is hot', false, 1, 0],
  ['StreamWriter.ToCsv is hot', false, 1, 0],
  ['Writer..ctor is hot', false, 1, 0],
  ['Pool.Allocate is hot', false, 1, 0],
  ['GC.Collect is hot', false, 1, 0],
  ['GC pauses take 12.5% of the time', false, 0, 0],
  ['The .NET process waits 1.5 s for a core', false, 0, 1],
])('"%s" is named first: %s, wrong: %d, unjudged: %d', (title, isNamedFirst, wrong, unjudged) => {
  const result = score([sure(title)], truth);
  expect([result.isNamedFirst, result.wrong.length, result.unjudged.length]).toEqual([isNamedFirst, wrong, unjudged]);
});

test('only the first finding can name the cause first, and an uncertain one is never wrong', () => {
  const missed = { isNamedFirst: false, wrong: [], unjudged: [] };
  expect(score([unsure('Broker.Poll may be hot'), sure('Writer.ToCsv is hot')], truth)).toEqual(missed);
  expect(score([], truth)).toEqual(missed);
});

test('every confident finding on a healthy program is wrong', () => {
  expect(score([unsure('Broker.Poll may be hot')], healthy)).toMatchObject({ isNamedFirst: true, wrong: [] });
  expect(score([sure('GC pauses')], healthy)).toMatchObject({ isNamedFirst: false, wrong: [sure('GC pauses')] });
});

test("reads topN's wrapped and compiler-made names", () => {
  const output = `Top 5 Functions (Exclusive)     Inclusive    Exclusive
1.  Writer.ToCsv(class List\`1<int32>)   82.67%       82.67%
2.  Writer+<>c__DisplayClass1_0.<To    9.92%        9.92%
    Csv>b__0(class Row)
3.  Writer+<SaveAsync>d__3.MoveNext()    4.98%        4.98%
4.  Cache\`1[System.__Canon].Get(!0)    1%        1%
5.  Writer.<Flush>b__4_0()    0.2%        0.2%`;
  expect(methodsOfTopN(output)).toEqual([
    'Writer.ToCsv',
    'Writer.ToCsv.lambda',
    'Writer.SaveAsync',
    'Cache.Get',
    'Writer.Flush.lambda',
  ]);
});

import { expect, test } from 'vitest';
import { firstLook, planNext, usualBudgetMs } from './plan.ts';

const growth = { text: 'The heap took 4 MB more.', nextCapture: 'heap' };
const finding = (kind, isUncertain, unit = 'milliseconds', share = 0.5) => ({
  kind,
  title: '',
  isUncertain,
  impact: { unit, share },
});
const seen = (capture, findings, unmeasured = []) => ({ step: { capture, atMs: 0, file: 'a' }, findings, unmeasured });

test.each([
  ['no finding', [], 'heap'],
  ['an uncertain one', [finding('slow-await', true)], 'heap'],
  ['collections', [finding('gc', false)], 'heap'],
  ['work that may be needful', [finding('dominant-method', false)], 'heap'],
  ['a certain cause', [finding('exceptions', false)], undefined],
  [
    'a certain cause and a heap that grows',
    [finding('exceptions', false), { ...finding('heap-growth', true, 'bytes'), nextCapture: 'heap' }],
    'heap',
  ],
])('with %s, the first and the second heap are planned alike', (_, findings, next) => {
  const first = seen('recording', findings, [growth]);
  expect(planNext([first], usualBudgetMs)?.capture).toBe(next);
  expect(planNext([first, seen('heap', [])], usualBudgetMs)?.capture).toBe(next);
});

test.each([
  ['no finding', [], 'heap'],
  ['a cause of a little of the time', [finding('blocking-io', false, 'milliseconds', 0.07)], 'heap'],
  ['a slow start', [finding('jit', false)], 'heap'],
  ['work that takes most of it', [finding('dominant-method', false)], undefined],
])('heaps that no growth asks for, with %s', (_, findings, next) => {
  expect(planNext([seen('recording', findings)], usualBudgetMs)?.capture).toBe(next);
});

test.each([
  ['jit', ['requests']],
  ['slow-dependency', undefined],
])('a launch has its awaits from the start, and is looked at again after %s: %j', (kind, adds) => {
  const step = { ...firstLook(usualBudgetMs, true), atMs: 0, file: 'a' };
  const first = { ...seen('recording', [finding(kind, false)]), step, isOfStart: true };
  expect([step.adds, planNext([first, seen('heap', []), seen('heap', [])], usualBudgetMs)?.adds]).toEqual([
    ['requests'],
    adds,
  ]);
});

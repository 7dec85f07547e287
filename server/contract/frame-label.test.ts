import { expect, test } from 'vitest';
import { fitLabel } from './frame-label.ts';
import type { Method } from './schemas/basics.ts';

const method = { label: 'Dictionary<T, List<int>>.Enumerator.MoveNext', shortLabel: 'MoveNext' } as Method;
const measure = (text: string) => 10 * text.length;

test.each([
  [440, 'Dictionary<T, List<int>>.Enumerator.MoveNext'],
  [430, 'Dictionary.Enumerator.MoveNext'],
  [250, 'Dictionary.Enume…MoveNext'],
  [120, 'Dic…MoveNext'],
  [110, 'MoveNext'],
  [50, 'Move…'],
  [10, ''],
])('a frame of %i px reads "%s"', (widthPx, label) => {
  expect(fitLabel(method, widthPx, measure)).toBe(label);
});

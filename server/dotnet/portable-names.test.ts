import { expect, test } from 'vitest';
import { portableName, portableSignature } from './portable-names.ts';

test.each([
  ['Pricing+quote@7.Invoke', 'Pricing+quote@8.Invoke'],
  ['Pricing+run@11-1.MoveNext', 'Pricing+run@12-2.MoveNext'],
  ['Pricing.loop@3', 'Pricing.loop@4'],
  ['Pricing+Pipe #1 input at line 7@7.Invoke', 'Pricing+Pipe #1 input at line 8@8.Invoke'],
  ['dynamicClass.Regex123_Scan', 'dynamicClass.Regex7_Scan'],
  ['Regex1_TryMatchAtCurrentPosition', 'Regex2_TryMatchAtCurrentPosition'],
  [
    'dynamicClass.ParamInfo12445398-ecfd-4861-a1ec-92323185d372',
    'dynamicClass.ParamInfoe5b0d7eb-3165-47a0-a917-58dfb43fd59a',
  ],
  ['dynamicClass.Go12', 'dynamicClass.Go3'],
  ['dynamicClass.lambda_method45', 'dynamicClass.lambda_method9'],
  ['App.Orders.<>c__DisplayClass4_0.<Load>b__1', 'App.Orders+<>c__DisplayClass5_0.<Load>b__2'],
])('%s and %s are one method', (before, after) => {
  expect(portableName(before)).toBe(portableName(after));
});

test.each([
  ['Pricing+quote@7.Invoke', 'Pricing+total@7.Invoke'],
  ['Pricing.loop@3', 'Pricing.loop'],
  ['dynamicClass.Regex1_Scan', 'dynamicClass.Regex1_TryMatchAtCurrentPosition'],
  ['Shop.Rules.Regex1', 'Shop.Rules.Regex2'],
  ['Shop.Game.Go1', 'Shop.Game.Go2'],
])('%s and %s are two', (one, other) => {
  expect(portableName(one)).not.toBe(portableName(other));
});

test('a signature loses the line of an F# closure', () => {
  expect(portableSignature('(value class run@11&)')).toBe(portableSignature('(value class run@12&)'));
});

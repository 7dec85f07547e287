import { expect, test } from 'vitest';
import { hashText, keyOfHash } from '../model/keys.ts';
import { isEntryPoint, isStateMachine, joinName, parameterList, toSourceName } from './method-names.ts';

test.each([
  ['Shop.Orders+<LoadAsync>d__3.MoveNext', '()', 'Shop.Orders.LoadAsync'],
  ['Shop.Orders+<LoadAsync>d__3`1[System.__Canon].MoveNext', '()', 'Shop.Orders.LoadAsync'],
  ['Shop.Orders+<All>d__3.System.IDisposable.Dispose', '()', 'Shop.Orders.All.Dispose()'],
  ['Shop.Orders+<>c.<Load>b__4_0', '(class Shop.Order)', 'Shop.Orders.Load.lambda(Order)'],
  ['Shop.Orders+<>c__DisplayClass4_0.<Load>b__1', '()', 'Shop.Orders.Load.lambda#2()'],
  ['Shop.Orders+<>c+<<Load>b__4_0>d.MoveNext', '()', 'Shop.Orders.Load.lambda'],
  ['Shop.Orders.<Load>g__Parse|4_0', '(int32&)', 'Shop.Orders.Load.Parse(ref int)'],
  ['Program.<Main>$', '(class System.String[])', 'Program.Main(string[])'],
  ['Program+<<Main>$>d__0.MoveNext', '()', 'Program.Main'],
  ['Program.<<Main>$>g__Run|0_0', '()', 'Program.Main.Run()'],
  ['Shop.Order..ctor', '(int64,float64,unsigned int8[])', 'Shop.Order.Order(long, double, byte[])'],
  ['Shop.Order..cctor', '()', 'Shop.Order.static Order()'],
  ['Shop.Order+<>c.<.ctor>b__0_0', '()', 'Shop.Order.Order.lambda()'],
  ['Shop.Order.get_Total', '()', 'Shop.Order.Total.get'],
  ['Shop.Order.get_Item', '(int32)', 'Shop.Order.Item.get(int)'],
  [
    'Shop.Money.op_Addition',
    '(value class Shop.Money,value class System.Decimal)',
    'Shop.Money.operator +(Money, decimal)',
  ],
  ['System.Collections.Generic.List`1[System.__Canon].Add', '(!0)', 'System.Collections.Generic.List<T>.Add(T)'],
  [
    'System.Collections.Generic.Dictionary`2[System.__Canon,System.Int32].Add',
    '(!0,!1)',
    'System.Collections.Generic.Dictionary<T, int>.Add(T, T2)',
  ],
  [
    'System.Collections.Generic.List`1+Enumerator[System.__Canon].MoveNext',
    '()',
    'System.Collections.Generic.List<T>.Enumerator.MoveNext()',
  ],
  ['Shop.Cart.System.IDisposable.Dispose', '()', 'Shop.Cart.Dispose()'],
  ['A.B.Map', '(class System.Func`2<!!0,bool>,int,int32[,])', 'A.B.Map(Func<T, bool>, nint, int[,])'],
  ['main', '', 'main'],
  ['_Sleep@4', '', '_Sleep@4'],
  // Mono.
  ['App.Orders.<LoadAsync>d__3.MoveNext', '()', 'App.Orders.LoadAsync'],
  ['App.Orders.<>c.<Load>b__4_0', '()', 'App.Orders.Load.lambda()'],
  ['App.Orders.<>c.<<Load>b__4_0>d.MoveNext', '()', 'App.Orders.Load.lambda'],
  ['App.Orders.<All>d__3.System.IDisposable.Dispose', '()', 'App.Orders.All.Dispose()'],
  ['App.Tree`1.Walker.MoveNext', '()', 'App.Tree<T>.Walker.MoveNext()'],
  ['App.Tree`1.System.IDisposable.Dispose', '()', 'App.Tree<T>.Dispose()'],
  // F#.
  ['Pricing+quote@7.Invoke', '(value class Big)', 'Pricing.quote.lambda(Big)'],
  ['Shop.Pricing+quote@9-1.Invoke', '()', 'Shop.Pricing.quote.lambda#2()'],
  ['Shop.Pricing.quote@7.Invoke', '()', 'Shop.Pricing.quote.lambda()'],
  ['Pricing+run@11.MoveNext', '()', 'Pricing.run'],
  ['Pricing+items@20`1[System.__Canon].GenerateNext', '()', 'Pricing.items'],
  ['Pricing.loop@12', '(int32)', 'Pricing.loop(int)'],
  ['<StartupCode$Shop>.$Program.main@', '()', 'Program.main()'],
])('%s reads as C#', (name, signature, expected) => {
  const source = toSourceName(name);
  expect(
    joinName(source.namespace, source.type, source.method) + (source.takesParameters ? parameterList(signature) : ''),
  ).toBe(expected);
});

test.each([
  ['Program.Main', true],
  ['Program.<Main>$', true],
  ['App.Program.<Main>d__0.MoveNext', true],
  ['Pricing.main', true],
  ['MainModule.main', true],
  ['<StartupCode$Shop>.$Program.main@', true],
  ['main', false],
  ['Pricing.domain', false],
  ['Pricing+main@19.Invoke', false],
  ['UIKit.UIApplication.Main', false],
])('that %s is an entry point is %s', (name, expected) => {
  expect(isEntryPoint(name)).toBe(expected);
});

test.each([
  ['App.Orders.<LoadAsync>d__3.MoveNext', true],
  ['Pricing+run@11-1.MoveNext', true],
  ['Shop.Cursor.MoveNext', false],
])('that %s is a state machine is %s', (name, expected) => {
  expect(isStateMachine(name)).toBe(expected);
});

test('keys never change, since shared links hold them', () => {
  expect(keyOfHash(hashText('Shop', 'Shop.Cart.Total', '(int32)'))).toMatchInlineSnapshot(`"2k44fkl3qd"`);
  expect(hashText('a', 'b')).not.toBe(hashText('ab', ''));
});

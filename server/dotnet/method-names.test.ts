import { expect, test } from 'vitest';
import { hashText, keyOfHash } from '../model/keys.ts';
import { joinName, parameterList, toSourceName } from './method-names.ts';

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
])('%s reads as C#', (name, signature, expected) => {
  const source = toSourceName(name);
  expect(
    joinName(source.namespace, source.type, source.method) + (source.takesParameters ? parameterList(signature) : ''),
  ).toBe(expected);
});

test('keys never change, since shared links hold them', () => {
  expect(keyOfHash(hashText('Shop', 'Shop.Cart.Total', '(int32)'))).toMatchInlineSnapshot(`"2k44fkl3qd"`);
  expect(hashText('a', 'b')).not.toBe(hashText('ab', ''));
});

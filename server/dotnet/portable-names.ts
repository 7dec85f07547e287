import { toCSharpParameters } from './type-names.ts';

// What stays the same when a program is compiled again, or recorded by another profiler.

export const portableModule = (module: string): string => module.toLowerCase().replace(/\.(il|ni)$/, '');

/** F# puts line numbers into the names of closures: `quote@7-1`, `Pipe #1 input at line 7@7`. */
const withoutLines = (text: string): string =>
  text.includes('@') ? text.replace(/( at line \d+)?@\d+(-\d+)?/g, '@') : text;

/** Dynamic methods are numbered in the order in which a run makes them: a regular expression's, now and in .NET Framework, and an expression tree's. Dapper's get a GUID. */
const dynamicNumber =
  /(?<=\bRegex)\d+(?=_(?:Scan|Try|Go|FindFirstChar))|(?<=\blambda_method|^dynamicClass\.(?:Go|FindFirstChar|InitTrackCount))\d+$|[\da-f]{8}(?:-[\da-f]{4}){4}[\da-f]{8}$/;
const mayBeDynamic = /Regex\d|lambda_method|^dynamicClass/;

export const withoutTypeArguments = (name: string): string =>
  name.indexOf('[') > 0 ? name.replace(/\[.*\](?=\.)/, '') : name;

/** `` List`1[System.__Canon].Add `` loses its arguments; `A+<>c__DisplayClass4_0.<Load>b__1` its closure and number. */
export function portableName(name: string): string {
  const withoutArguments = withoutTypeArguments(name);
  const plain = withoutLines(mayBeDynamic.test(name) ? withoutArguments.replace(dynamicNumber, '') : withoutArguments);
  if (!plain.includes('<')) return plain;
  return plain.replace(/[.+]<>c(__\w+)?(`\d+)?(?=[.+])|(?<=>[bd]__|\|)[\d_]+/g, '');
}

export function portableSignature(signature: string): string {
  return signature.startsWith('(')
    ? withoutLines(toCSharpParameters(signature)).replace(/(?<=DisplayClass|>d__)[\d_]+/g, '')
    : signature;
}

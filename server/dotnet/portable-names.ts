import { toCSharpParameters } from './type-names.ts';

// What stays the same when a program is compiled again, or recorded by another profiler.

export const portableModule = (module: string): string => module.toLowerCase().replace(/\.(il|ni)$/, '');

/** `` List`1[System.__Canon].Add `` loses its arguments; `A+<>c__DisplayClass4_0.<Load>b__1` its closure and number. */
export function portableName(name: string): string {
  const withoutArguments = name.indexOf('[') > 0 ? name.replace(/\[.*\](?=\.)/, '') : name;
  if (!withoutArguments.includes('<')) return withoutArguments;
  return withoutArguments.replace(/\+<>c(__\w+)?(`\d+)?(?=[.+])|(?<=>[bd]__|\|)[\d_]+/g, '');
}

export function portableSignature(signature: string): string {
  return signature.startsWith('(')
    ? toCSharpParameters(signature).replace(/(?<=DisplayClass|>d__)[\d_]+/g, '')
    : signature;
}

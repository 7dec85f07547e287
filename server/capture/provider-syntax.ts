import { DotflameError } from '../contract/errors.ts';

export interface Provider {
  name: string;
  keywords: bigint;
  level: number;
  /** Event ids that .NET 10 and later leave out. Earlier runtimes write them all the same. */
  skippedEvents?: number[];
  arguments?: Record<string, string>;
}

const levelNames = ['logalways', 'critical', 'error', 'warning', 'informational', 'verbose'];
export const informational = 4;
export const verbose = 5;

export function parseLevel(text: string): number {
  const level = /^\d+$/.test(text) ? Math.min(Number(text), verbose) : levelNames.indexOf(text.toLowerCase());
  if (level < 0)
    throw new DotflameError('usage', `${text} is no event level: use 0 to 5, or ${levelNames.join(', ')}.`);
  return level;
}

function parseKeywords(text: string): bigint {
  const digits = /^(?:0x)?([\da-f]{1,16})$/i.exec(text)?.[1];
  if (!digits) throw new DotflameError('usage', `${text} is no keyword mask: use up to 16 hex digits, such as 0x8001.`);
  return BigInt(`0x${digits}`);
}

function splitOutsideQuotes(text: string, separator: ',' | ';'): string[] {
  if (text.split('"').length % 2 === 0)
    throw new DotflameError('usage', `A quote in --providers ${text} is not closed: add the second one.`);
  return (text.match(new RegExp(`(?:"[^"]*"|[^"${separator}])+`, 'g')) ?? []).filter((piece) => piece.trim());
}

const controlEscapes: Record<string, string | undefined> = { n: '\n', r: '\r', t: '\t' };

function parseArguments(text: string): Record<string, string> {
  const unescaped = text.replace(/\\(.)/g, (_, letter: string) => controlEscapes[letter] ?? letter);
  return Object.fromEntries(
    splitOutsideQuotes(unescaped, ';').map((pair) => {
      const match = /^([^=]+)=(.*)$/s.exec(pair);
      if (!match) throw new DotflameError('usage', `${pair} is no provider argument: write key=value.`);
      return [match[1].trim(), match[2].replace(/^"(.*)"$/s, '$1')];
    }),
  );
}

/** dotnet-trace's `Name[:keywords[:level[:key=value;key="value"]]]`, separated by commas. */
export function parseProviders(list: string): Provider[] {
  return splitOutsideQuotes(list, ',').map((text) => {
    const parts = text.split(':');
    const [name, keywords, level] = parts.map((part) => part.trim());
    const rest = parts.slice(3).join(':');
    if (!name) throw new DotflameError('usage', `The provider ${text} has no name: write Name:keywords:level.`);
    return {
      name,
      keywords: keywords ? parseKeywords(keywords) : 0n,
      level: level ? parseLevel(level) : informational,
      ...(rest.trim() && { arguments: parseArguments(rest) }),
    };
  });
}

/** JSON has no integers of 64 bits. */
export const spellForHelper = (providers: Provider[]): object[] =>
  providers.map((provider) => ({ ...provider, keywords: provider.keywords.toString(16) }));

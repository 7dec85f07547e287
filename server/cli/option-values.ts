import { InvalidArgumentError } from 'commander';

function numberIn(pattern: RegExp, maximum: number, expected: string): (text: string) => number {
  return (text) => {
    if (!pattern.test(text) || Number(text) > maximum) throw new InvalidArgumentError(`Use ${expected}`);
    return Number(text);
  };
}

export const wholeNumber = numberIn(/^\d+$/, Number.MAX_SAFE_INTEGER, 'a whole number');
export const portNumber = numberIn(/^\d+$/, 65535, 'a port from 0 to 65535');
export const percentage = numberIn(/^\d*\.?\d+$/, 100, 'a number from 0 to 100');
export const growthPercent = (text: string): number =>
  numberIn(/^\d*\.?\d+$/, Number.MAX_VALUE, 'a number such as 10')(text.replace(/%$/, ''));

export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function webAddress(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol))
    throw new InvalidArgumentError('Use an address such as https://example.com/dotflame/');
  return new URL(url.pathname.replace(/\/?$/, '/'), url.origin);
}

export function byteCount(text: string): number {
  const [, amount, unit = ''] = /^(\d*\.?\d+) ?([MGT])B$/i.exec(text) ?? [];
  if (!(Number(amount) > 0)) throw new InvalidArgumentError('Use a size such as 500MB or 2GB');
  return Number(amount) * 1000 ** (2 + 'MGT'.indexOf(unit.toUpperCase()));
}

import { DotflameError } from './errors.ts';

const bytes = { '': 1e6, b: 1, kb: 1e3, mb: 1e6, gb: 1e9, kib: 2 ** 10, mib: 2 ** 20, gib: 2 ** 30 };

/** What a recording can wait for: each measure's units, as multiples of the vital's own. */
const units: Record<Condition['vital'], Record<string, number | undefined>> = {
  cpu: { '': 1, '%': 1 },
  memory: bytes,
  heap: bytes,
  queue: { '': 1 },
  latency: { '': 1, ms: 1, s: 1000 },
};

export interface Condition {
  vital: 'cpu' | 'memory' | 'heap' | 'queue' | 'latency';
  above: number;
  text: string;
}

export const conditionExamples = 'cpu>80, memory>500MB, heap>1GB, queue>100 or latency>250ms';

export function parseCondition(text: string): Condition {
  const [, name = '', number, unit] = /^\s*([a-z]+)\s*>\s*(\d*\.?\d+)\s*([a-z%]*)\s*$/.exec(text.toLowerCase()) ?? [];
  const vital = name as Condition['vital'];
  const scale = Object.hasOwn(units, vital) && Object.hasOwn(units[vital], unit) ? units[vital][unit] : undefined;
  if (scale === undefined)
    throw new DotflameError(
      'usage',
      `"${text}" is no condition: use one such as ${conditionExamples}${text.includes('>') ? '' : ', in quotes, since a shell takes > for itself'}.`,
    );
  if (vital === 'cpu' && Number(number) >= 100)
    throw new DotflameError('usage', `${text} can never hold: cpu is a percentage of all processors together.`);
  return { vital, above: Number(number) * scale, text: text.trim() };
}

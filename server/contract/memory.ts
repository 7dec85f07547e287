import { formatBytes } from './format.ts';
import { formatBytesChange } from './heap-cells.ts';
import { mechanisms } from './mechanisms.ts';

export const memoryParts = ['alive', 'garbage', 'free', 'code', 'stacks', 'files', 'native'] as const;
export type MemoryPart = (typeof memoryParts)[number];

/** A process's resident bytes, each booked once. It is an estimate where the system did not say which pages were resident. */
export type MemoryLedger = Record<MemoryPart, number> & { isEstimate?: boolean };

export const residentBytes = (ledger: MemoryLedger): number => memoryParts.reduce((sum, part) => sum + ledger[part], 0);

/** An estimate from the runtime's counters has these among its native memory. */
export const unmeasuredParts: MemoryPart[] = ['code', 'stacks', 'files'];

/** Only a collection can tell a running program's garbage from its new objects. */
export const runningMechanism = (part: MemoryPart): keyof typeof mechanisms =>
  part === 'garbage' ? 'uncollected' : part;
export const runningLabel = (part: MemoryPart): string => mechanisms[runningMechanism(part)].label;

/** What the parts mean in a program that was not stopped to look. */
export const explainMemory = ({ isEstimate }: MemoryLedger): string =>
  `Live objects are those that the last collection left, of which some may be dead.${isEstimate ? " This is an estimate from the runtime's counters: code, stacks and mapped files are not measured, and count as native memory." : ''}`;

const plainLabel = (part: MemoryPart): string => mechanisms[part].label;

export const listMemoryParts = (ledger: MemoryLedger, labelOf = plainLabel): string =>
  memoryParts.flatMap((part) => (ledger[part] > 0 ? `${formatBytes(ledger[part])} ${labelOf(part)}` : [])).join(', ');

export const describeMemory = (ledger: MemoryLedger): string =>
  `Its memory${ledger.isEstimate ? ', as far as the dump tells,' : ''} is ${formatBytes(residentBytes(ledger))}: ${listMemoryParts(ledger)}.`;

/** Says how the whole changed, and which parts made at least a tenth of that. */
export function describeMemoryChange(before: MemoryLedger, after: MemoryLedger, labelOf = plainLabel): string {
  const changes = memoryParts
    .map((part) => ({ part, bytes: after[part] - before[part] }))
    .sort((a, b) => Math.abs(b.bytes) - Math.abs(a.bytes));
  const parts = changes
    .filter(({ bytes }) => bytes !== 0 && Math.abs(bytes) >= Math.abs(changes[0].bytes) / 10)
    .map(({ part, bytes }) => `${labelOf(part)} ${formatBytesChange(bytes)}`);
  const about = before.isEstimate || after.isEstimate ? 'about ' : '';
  const [was, is] = [before, after].map((ledger) => about + formatBytes(residentBytes(ledger)));
  return `Resident memory went from ${was} to ${is}${parts.length ? `: ${parts.join(', ')}` : ''}.`;
}

import type { Command } from 'commander';
import { DotflameError } from '../contract/errors.ts';
import { defaultQuery } from '../contract/query.ts';
import { openForQueries, type Ask } from './ask.ts';
import { typesAsText, whyAsText } from './heap-output.ts';
import { wholeNumber } from './option-values.ts';
import { addChosenQueryOptions, queryFromOptions, refuseUnappliedFilters } from './query-options.ts';
import { addSymbolsOption } from './source-options.ts';
import { printable } from './terminal.ts';

interface HeapOptions {
  number: number;
  base?: string;
  why?: string;
  json?: boolean;
}

export function requireHeaps(ask: Ask, paths: string[]): void {
  const without = paths.find((_, index) => !ask('summary', defaultQuery, {}, index).hasHeap);
  if (without) throw new DotflameError('usage', `${without} holds no heap: take one with dotflame record --heap.`);
}

async function heap(path: string, { base, ...options }: HeapOptions): Promise<void> {
  const query = queryFromOptions(path, options);
  const page = { offset: 0, limit: options.number };
  const paths = base ? [base, path] : [path];
  const ask = await openForQueries(...paths);
  requireHeaps(ask, paths);
  const types = ask(base ? 'compare/heap' : 'heap', query, page);
  const why = options.why ? ask('heap/why', { ...query, selected: options.why }, {}, paths.length - 1) : undefined;
  if (why) refuseUnappliedFilters(why.noticeDetails);
  if (options.json) return console.log(JSON.stringify({ ...types, why }, null, 2));
  console.log([(base || !why) && typesAsText(types), why && whyAsText(why)].filter(Boolean).join('\n\n'));
  for (const message of types.warnings) console.error(`warning: ${printable(message)}`);
}

export function addHeapCommand(program: Command): void {
  const command = program
    .command('heap')
    .description('print the types of a heap snapshot or a dump, what grew, or why a type is alive')
    .argument('<snapshot>')
    .option('-n, --number <n>', 'how many types', wholeNumber, 20)
    .option('--base <snapshot>', 'an earlier heap snapshot, to show what grew and what holds it')
    .option('--why <type>', "show this type's paths to the roots, its references and its largest objects")
    .option('--json', 'print JSON')
    .action(heap);
  addChosenQueryOptions(addSymbolsOption(command), ['mine', 'notMine']);
}

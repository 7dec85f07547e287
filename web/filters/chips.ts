import { formatMs, plural } from '../../server/contract/format.ts';
import type { Query } from '../../server/contract/query.ts';
import type { Method } from '../../server/contract/schemas/basics.ts';

export const switchLabels = {
  justMyCode: 'Just my code',
  collapseRecursion: 'Collapse recursion',
  measured: 'Measured iterations only',
  showPlumbing: 'Show async and thread-pool plumbing',
  showGcPolls: 'Show GC poll stubs',
};
export type SwitchName = keyof typeof switchLabels;

export interface Chip {
  text: string;
  /** The change that takes the filter away. */
  removal: Partial<Query>;
}

/** One chip for each filter that is on. */
export function chipsOf(query: Query, methods: Record<string, Method>): Chip[] {
  const nameOf = (key: string): string => (Object.hasOwn(methods, key) ? methods[key].label : key);
  const ofList = (name: 'hide' | 'fold' | 'mine' | 'notMine', textOf: (item: string) => string): Chip[] =>
    query[name].map((item) => ({
      text: textOf(item),
      removal: { [name]: query[name].filter((each) => each !== item), path: [] },
    }));
  const { thread, range, focus } = query;
  return [
    ...(thread.length
      ? [
          {
            text: thread.length > 3 ? plural(thread.length, 'thread') : `Thread ${thread.join(', ')}`,
            removal: { thread: [] },
          },
        ]
      : []),
    ...(range ? [{ text: `${formatMs(range[0])} to ${formatMs(range[1])}`, removal: { range: null } }] : []),
    ...(focus ? [{ text: `Focus: ${nameOf(focus)}`, removal: { focus: '', path: [] } }] : []),
    ...ofList('hide', (key) => `Hidden: ${nameOf(key)}`),
    ...ofList('fold', (name) => `Folded: ${name}`),
    ...ofList('mine', (name) => `My code: ${name}`),
    ...ofList('notMine', (name) => `Not my code: ${name}`),
    ...Object.entries(switchLabels).flatMap(([name, text]) =>
      query[name as SwitchName] ? [{ text, removal: { [name]: false, path: [] } }] : [],
    ),
  ];
}

import { defaultMetric, type Query } from '../../server/contract/query.ts';
import type { Method } from '../../server/contract/schemas/basics.ts';
import { keepFocusOnFilters } from '../controls/keep-focus.ts';
import { address } from './address.svelte.ts';

export const toggled = (list: string[], item: string): string[] =>
  list.includes(item) ? list.filter((each) => each !== item) : [...list, item];

/** "(all)" is in every stack, so there is nothing to focus on or to hide. */
export const isRoot = ({ name }: Method): boolean => name === '<root>';

export function toggleSelected(method: Method | undefined, changes: Partial<Query> = {}): void {
  if (method) address.change({ ...changes, selected: address.query.selected === method.key ? '' : method.key });
}

/**
 * Applies a change that alters the tree's shape, and resets the drill-down and open rows, which belong to the old tree.
 */
export function reshape(changes: Partial<Query>): void {
  address.change({ ...changes, path: [], expand: [] });
}

/** For taking a filter away: the drill-down follows its frames to wherever they are now. */
export function keepingDrillDown(changes: Partial<Query>): void {
  const keys = address.query.path.flatMap((step) => /^_?([0-9a-z]+)$/.exec(step)?.[1] ?? []);
  address.change({ ...changes, path: keys.map((key) => `_${key}`), expand: [] });
}

/** Another process has other threads, methods and metrics. */
export const chooseProcess = (process: string): void =>
  reshape({
    process,
    thread: [],
    lane: [],
    selected: '',
    focus: '',
    metric: defaultMetric,
    types: false,
    measured: false,
  });

/** A type ends its stacks, so as their root it would leave nothing of who makes it. */
export const focusOn = ({ key, origin }: Method): void =>
  origin === 'type'
    ? address.change({ view: 'flame', direction: 'bottom-up', path: [key], expand: [] })
    : reshape({ focus: key });

export function hide({ key }: Method): void {
  reshape({ hide: toggled(address.query.hide, key), selected: '', ...(address.query.focus === key && { focus: '' }) });
  void keepFocusOnFilters();
}

export const foldAssembly = ({ module }: Method): void =>
  reshape({ fold: module ? toggled(address.query.fold, module) : address.query.fold });
export const flipDirection = (): void =>
  reshape({ direction: address.query.direction === 'top-down' ? 'bottom-up' : 'top-down' });

import type { Query } from '../../server/contract/query.ts';
import type { Method } from '../../server/contract/schemas/basics.ts';
import { address } from './address.svelte.ts';

export const toggled = (list: string[], item: string): string[] =>
  list.includes(item) ? list.filter((each) => each !== item) : [...list, item];

/** "(all)" is in every stack, so there is nothing to focus on or to hide. */
export const isRoot = ({ name }: Method): boolean => name === '<root>';

export function toggleSelected(method: Method | undefined, changes: Partial<Query> = {}): void {
  if (method) address.change({ ...changes, selected: address.query.selected === method.key ? '' : method.key });
}

/** For a change that gives the tree another shape, in which the old drill-down path means nothing. */
export function reshape(changes: Partial<Query>): void {
  address.change({ ...changes, path: [], expand: [] });
}

export const focusOn = ({ key }: Method): void => reshape({ focus: key });
export const hide = ({ key }: Method): void =>
  reshape({ hide: toggled(address.query.hide, key), selected: '', ...(address.query.focus === key && { focus: '' }) });
export const foldAssembly = ({ module }: Method): void =>
  reshape({ fold: module ? toggled(address.query.fold, module) : address.query.fold });
export const flipDirection = (): void =>
  reshape({ direction: address.query.direction === 'top-down' ? 'bottom-up' : 'top-down' });

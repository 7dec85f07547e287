import type { Method } from '../../server/contract/schemas/basics.ts';
import { address } from './address.svelte.ts';

export function toggleSelected(method: Method | undefined): void {
  if (method) address.change({ selected: address.query.selected === method.key ? '' : method.key });
}

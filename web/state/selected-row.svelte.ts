import type { Method } from '../../server/contract/schemas/basics.ts';
import { address } from './address.svelte.ts';
import type { PagedRows } from './paged-rows.svelte.ts';
import { Remote } from './remote.svelte.ts';
import type { ApiUrl } from './routes.ts';

/** Methods whose name contains the selection's come with it, and it must be among this many. */
const namesakeLimit = 200;

/**
 * The rows that are loaded, followed by the selected method's if it is folded or lies on a later page. That row is asked for by name,
 * since the pages before it can be any number. Call it while a component starts.
 */
export function withSelectedRow<Result extends { rowCount: number; foldedCount?: number; rows: { method: Method }[] }>(
  paged: PagedRows<Result, Result['rows'][number]>,
  filterName: () => 'inclusiveFilter' | 'exclusiveFilter' | 'changeFilter',
  selected: () => Method | undefined,
): () => Result['rows'] {
  const isSelected = ({ method }: Result['rows'][number]): boolean => method.key === address.query.selected;
  // Under the user's own filter the row may rightly be missing.
  const isMissing = $derived(
    (paged.remaining > 0 || !!paged.first.value?.foldedCount) &&
      !address.query[filterName()] &&
      !paged.rows.some(isSelected),
  );

  const namesakes = new Remote((): ApiUrl<Result> | undefined => {
    const method = selected();
    if (!method || !isMissing) return undefined;
    const text = address.query.regex ? method.name.replace(/\W/g, '\\$&') : method.name;
    return `${paged.urlOf({ offset: 0, limit: namesakeLimit })}&${filterName()}=${encodeURIComponent(text)}`;
  });

  return () => {
    const row = isMissing && !namesakes.isLoading ? namesakes.value?.rows.find(isSelected) : undefined;
    return row ? [...paged.rows, row] : paged.rows;
  };
}

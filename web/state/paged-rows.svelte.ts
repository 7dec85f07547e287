import { firstPageRows } from '../../server/contract/defaults.ts';
import type { Page } from '../../server/contract/schemas/views.ts';
import { get } from './api.ts';
import { Remote } from './remote.svelte.ts';
import type { ApiUrl } from './routes.ts';

/** A table that the server sends a page at a time. When its URL changes, it starts again from the first page. */
export class PagedRows<Result extends { rowCount: number; rows: unknown[] }> {
  readonly first: Remote<Result>;
  private later = $state.raw<{ after?: Result; rows: Result['rows'] }>({ rows: [] });
  private isFetching = false;

  constructor(readonly urlOf: (page: Page) => ApiUrl<Result>) {
    this.first = new Remote(() => urlOf({ offset: 0, limit: firstPageRows }));
  }

  get rows(): Result['rows'] {
    const { value } = this.first;
    return value ? [...value.rows, ...(this.later.after === value ? this.later.rows : [])] : [];
  }

  get remaining(): number {
    return (this.first.value?.rowCount ?? 0) - this.rows.length;
  }

  showMore = async (): Promise<void> => {
    const after = this.first.value;
    if (!after || this.isFetching || this.first.isLoading) return;
    const shown = this.rows;
    this.isFetching = true;
    const page = await get<Result>(this.urlOf({ offset: shown.length, limit: 200 })).catch(this.first.reload);
    this.isFetching = false;
    if (page) this.later = { after, rows: [...shown.slice(after.rows.length), ...page.rows] };
  };
}

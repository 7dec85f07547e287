import { firstPageRows } from '../../server/contract/defaults.ts';
import type { Page } from '../../server/contract/schemas/views.ts';
import { get } from './api.ts';
import { Remote } from './remote.svelte.ts';
import type { ApiUrl } from './routes.ts';

interface Table<Row> {
  rowCount: number;
  rows: Row[];
}

/** A table that the server sends a page at a time. When its URL changes, it starts again from the first page. */
export class PagedRows<Result, Row = Result extends Table<infer Own> ? Own : never> {
  readonly first: Remote<Result>;
  private later = $state.raw<{ after?: Result; rows: Row[] }>({ rows: [] });
  private isFetching = false;

  /** `tableOf` is for an answer that has other names for its rows. */
  constructor(
    readonly urlOf: (page: Page) => ApiUrl<Result>,
    private readonly tableOf = (result: Result): Table<Row> => result as Table<Row>,
  ) {
    this.first = new Remote(() => urlOf({ offset: 0, limit: firstPageRows }));
  }

  get rows(): Row[] {
    const { value } = this.first;
    return value ? [...this.tableOf(value).rows, ...(this.later.after === value ? this.later.rows : [])] : [];
  }

  get remaining(): number {
    const { value } = this.first;
    return value ? this.tableOf(value).rowCount - this.rows.length : 0;
  }

  showMore = async (): Promise<void> => {
    const after = this.first.value;
    if (!after || this.isFetching || this.first.isLoading) return;
    const shown = this.rows;
    this.isFetching = true;
    const page = await get<Result>(this.urlOf({ offset: shown.length, limit: 200 })).catch(this.first.reload);
    this.isFetching = false;
    if (page)
      this.later = { after, rows: [...shown.slice(this.tableOf(after).rows.length), ...this.tableOf(page).rows] };
  };
}

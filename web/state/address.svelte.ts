import { defaultQuery, formatQuery, parseQuery, type Query } from '../../server/contract/query.ts';

function read(): { query: Query; problems: string[] } {
  const problems: string[] = [];

  return { query: parseQuery(new URLSearchParams(location.search), (problem) => problems.push(problem)), problems };
}

/** `baseRequest` is the counterpart of one `request` in one `base`, and goes when either does. */
function withChanges(query: Query, changes: Partial<Query>): Query {
  const changed = { ...query, ...changes };
  if (!query.baseRequest || changes.baseRequest) return changed;
  if (changed.base === query.base && changed.request === query.request) return changed;
  // Without it, a snapshot would be compared with itself.
  const isOver = !changed.base || changed.base === changed.snapshot;
  return { ...changed, baseRequest: '', ...(isOver && { base: '', baseVersion: '', scale: defaultQuery.scale }) };
}

/** The URL is the whole state of the page, and this is the one place that writes it. */
class Address {
  private current = $state.raw(read());

  constructor() {
    addEventListener('popstate', () => (this.current = read()));
  }

  get query(): Query {
    return this.current.query;
  }

  /** Parts of the URL that were not understood. */
  get problems(): string[] {
    return this.current.problems;
  }

  hrefWith(changes: Partial<Query>): string {
    const search = formatQuery(withChanges(this.query, changes));
    return search ? `?${search}` : location.pathname;
  }

  /** `replace` overwrites the current history entry, so that typing does not add one per letter. */
  change(changes: Partial<Query>, { replace = false, keepProblems = false } = {}): void {
    const href = this.hrefWith(changes);
    if (href === this.hrefWith({}) && !this.problems.length) return;
    history[replace ? 'replaceState' : 'pushState'](null, '', href);
    this.current = { ...read(), problems: keepProblems ? this.problems : [] };
  }
}

export const address = new Address();

/** A query with defaults for all other fields, so that `address.change` keeps nothing of the current one. */
export const freshQuery = (query: Partial<Query> = {}): Query => ({ ...defaultQuery, ...query });

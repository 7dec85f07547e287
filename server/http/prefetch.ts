import { parseQuery } from '../contract/query.ts';
import type { App, Services } from './services.ts';

/** A link holds its whole query, so the decode and the first graph can start while the browser still loads the page. */
export function prefetch(app: App, { folder, engine }: Services): void {
  async function prepare(search: string): Promise<void> {
    const query = parseQuery(new URLSearchParams(search));
    const paths = query.base ? [query.base, query.snapshot] : [query.snapshot];
    const snapshots = await Promise.all(paths.map((path) => folder.find(path)));
    if (snapshots.some((snapshot) => folder.writes.isBeingWritten(snapshot))) return;
    await engine.runToJson(query.base ? 'compare/graph' : 'graph', snapshots, query, {});
  }
  app.addHook('preHandler', async ({ url }) => {
    // Errors are ignored here: the page sends the same query and shows them.
    if (url.startsWith('/?')) prepare(url.slice(1)).catch(() => {});
  });
}

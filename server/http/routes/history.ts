import { History } from '../../contract/schemas/comparison.ts';
import { Histories } from '../../engine/history.ts';
import { described, queryOf, queryParameters } from '../requests.ts';
import type { App, Services } from '../services.ts';

/** This route is not a query definition: it queries every snapshot in a folder, and returns the results so far. */
export function historyRoutes(app: App, { folder, engine }: Services): void {
  const histories = new Histories(folder, engine);
  app.addHook('preClose', async () => histories.close());
  app.get(
    '/api/history',
    described("The selected method's share in each snapshot of its folder", queryParameters, History),
    (request) => histories.of(queryOf(request)),
  );
}

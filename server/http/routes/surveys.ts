import { History, type HistoryValues } from '../../contract/schemas/comparison.ts';
import { AllocationSites, type AllocationSite } from '../../contract/schemas/heap.ts';
import { pollAllocationSites } from '../../engine/allocation-sites.ts';
import { pollHistory, type Step } from '../../engine/history.ts';
import { Survey } from '../../engine/survey.ts';
import { described, queryOf, queryParameters } from '../requests.ts';
import type { App, Services } from '../services.ts';

/**
 * These routes are not query definitions: each asks every snapshot in a folder, and returns the results so far.
 * A visitor sees all of them, since they hold only names and amounts from snapshots that a visitor may open.
 */
export function surveyRoutes(app: App, { folder, engine }: Services): void {
  const histories = new Survey<HistoryValues>(folder);
  const steps = new Survey<Step>(folder);
  const allocations = new Survey<AllocationSite>(folder);
  app.addHook('preClose', async () => [histories, steps, allocations].forEach((survey) => survey.close()));
  app.get(
    '/api/history',
    described("The selected method's share in each snapshot of its folder", queryParameters, History),
    async (request) =>
      pollHistory([histories, steps], engine, await folder.find(queryOf(request).snapshot), queryOf(request)),
  );
  app.get(
    '/api/heap/allocations',
    described('The recordings beside a heap that allocate its selected type', queryParameters, AllocationSites),
    async (request) =>
      pollAllocationSites(allocations, engine, await folder.find(queryOf(request).snapshot), queryOf(request)),
  );
}

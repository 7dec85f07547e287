import { join } from 'node:path';
import { tempFolder } from '../programs.ts';
import { Clients, type ClientRoute, type Extent } from './client.ts';
import { loads, type RouteLoad } from './loads.ts';
import { withService, type ServiceOptions } from './service.ts';
import { whileRecording, type Recording } from './while-recording.ts';

export interface ServiceRecipe extends ServiceOptions, Recording {
  warmUp: Extent;
  load: Extent;
  /** By route, changes to its usual load while it is recorded. */
  changes?: Record<string, Partial<RouteLoad>>;
  more?: RouteLoad[];
}

/** The clients' own figures for exactly the requests that a recording holds. */
export interface ClientFigures {
  routes: ClientRoute[];
}

/** Starts the service, warms it up, and records it while all its routes are driven at once. */
export async function recordService(recipe: ServiceRecipe): Promise<{ file: string; client: ClientFigures }> {
  const file = join(tempFolder(), 'service.nettrace');
  const all = loads[recipe.scenario];
  const answering = all.filter(({ hangs }) => !hangs);
  return withService(recipe, async ({ origin, pid }) => {
    const clients = new Clients(origin);
    try {
      await clients.drive(answering, recipe.warmUp);
      const changed = all.map((load) => ({ ...load, ...recipe.changes?.[load.route] }));
      const routes = await whileRecording(recipe, pid, file, () =>
        clients.drive([...changed, ...(recipe.more ?? [])], recipe.load),
      );
      return { file, client: { routes } };
    } finally {
      clients.close();
    }
  });
}

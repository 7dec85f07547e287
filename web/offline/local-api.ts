import { parseQuery } from '../../server/contract/query.ts';
import type { Inputs, QueryDefinition } from '../../server/queries/definition.ts';
import { graphMarks } from '../../server/queries/graph-marks.ts';
import { graph } from '../../server/queries/graph.ts';
import { hotspots } from '../../server/queries/hotspots.ts';

/** Any definition that needs only a profile would work here. These are what the exported page shows. */
const definitions = [graph, graphMarks, hotspots] as unknown as QueryDefinition<string, 'profile'>[];

/** A `fetch` that answers as the server would, from one filtered profile. */
export function localApi(profile: Inputs['profile']): typeof fetch {
  return async (url) => {
    const [route, search] = String(url).split('?');
    const given = new URLSearchParams(search);
    const definition = definitions.find(({ name }) => route === `api/${name}`);
    if (!definition) {
      const message = 'An exported file does not hold this: open the snapshot in dotflame.';
      return Response.json({ error: { code: 'not-found', message } }, { status: 404 });
    }
    const parameters = Object.entries(definition.parameters ?? {}).map(([name, schema]) => [
      name,
      'type' in schema && schema.type !== 'string' ? JSON.parse(given.get(name) ?? 'null') : given.get(name),
    ]);
    return Response.json(definition.run(profile, parseQuery(given), Object.fromEntries(parameters)));
  };
}

import { graphOf } from '../../server/analysis/graph.ts';
import { hotspotsOf } from '../../server/analysis/hotspots.ts';
import type { View } from '../../server/analysis/view.ts';
import { parseQuery } from '../../server/contract/query.ts';

/** A `fetch` that answers the graph and the tables as the server would, from one view. */
export function localApi(view: View): typeof fetch {
  return async (url) => {
    const [route, search] = String(url).split('?');
    const parameters = new URLSearchParams(search);
    const query = parseQuery(parameters);
    if (route === 'api/graph') return Response.json(graphOf(view, query));
    if (route === 'api/hotspots') {
      const table = parameters.get('table') === 'inclusive' ? 'inclusive' : 'exclusive';
      const page = { offset: Number(parameters.get('offset')), limit: Number(parameters.get('limit')) };
      return Response.json(hotspotsOf(view, query, table, page));
    }
    const message = 'An exported file does not hold this: open the snapshot in dotflame.';
    return Response.json({ error: { code: 'not-found', message } }, { status: 404 });
  };
}

import { readdirSync } from 'node:fs';
import * as Value from 'typebox/value';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { queryDefinitions } from '../queries/run.ts';
import { examples, serve, type Server } from '../testing/programs.ts';

let server: Server;
beforeAll(async () => void (server = await serve(examples)));
afterAll(() => server.stop());

const largeRoutes = queryDefinitions.filter(({ route }) => route?.isLarge);

// No serializer stands between these answers and a visitor, so nothing else would drop a stray field.
test.each(largeRoutes)('$name sends just what its schema describes, for every example', async ({ name, route }) => {
  expect(route.visitorsSee).toBe('everything');
  const { snapshots } = await server.get('api/snapshots');
  let answered = 0;
  for (const { path } of snapshots) {
    const { metrics = [] } = await server.get(`api/summary?snapshot=${path}`);
    for (const filters of ['', 'search=e&direction=bottom-up&group=type', ...metrics.map(({ id }) => `metric=${id}`)]) {
      const response = await fetch(`${server.url}api/${name}?snapshot=${path}&base=${path}&${filters}`);
      const answer = await response.json();
      if (!response.ok) continue;
      answered++;
      expect(response.headers.get('content-type')).toBe('application/json; charset=utf-8');
      expect(Value.Errors(route.result, answer), `${path} ${filters}`).toEqual([]);
      expect(answer, `${path} ${filters}`).toEqual(Value.Clean(route.result, structuredClone(answer)));
    }
  }
  expect(answered).toBeGreaterThan(2 * readdirSync(examples).length);
});

import type { FastifyReply } from 'fastify';
import Type from 'typebox';
import { Summary, ThreadList } from '../../contract/schemas/summary.ts';
import { Graph, Hotspots } from '../../contract/schemas/views.ts';
import type { InputsOf, OperationName } from '../../engine/operations.ts';
import type { App, Services } from '../services.ts';
import { answers, pageParameters, queryOf, queryParameters, snapshotParameter, withdrawalOf } from '../view-request.ts';

export function viewRoutes(app: App, { folder, engine }: Services): void {
  const ask = async <Name extends OperationName>(reply: FastifyReply, name: Name, ...inputs: InputsOf<Name>) =>
    engine.run(name, [await folder.find(queryOf(reply.request).snapshot)], inputs, withdrawalOf(reply));

  app.get(
    '/api/summary',
    {
      schema: { summary: 'What was recorded', querystring: Type.Object(snapshotParameter), response: answers(Summary) },
    },
    (_, reply) => ask(reply, 'summary'),
  );

  app.get(
    '/api/threads',
    {
      schema: {
        summary: 'Threads, busiest first',
        querystring: Type.Object({ ...queryParameters, ...pageParameters }),
        response: answers(ThreadList),
      },
    },
    ({ query: { offset, limit } }, reply) => ask(reply, 'threads', { offset, limit }),
  );

  app.get(
    '/api/graph',
    {
      schema: {
        summary: 'The widest frames of the flame graph',
        querystring: Type.Object(queryParameters),
        response: answers(Graph),
      },
    },
    (request, reply) => ask(reply, 'graph', queryOf(request)),
  );

  const table = Type.Enum(['exclusive', 'inclusive'], { default: 'exclusive' });
  app.get(
    '/api/hotspots',
    {
      schema: {
        summary: 'A page of a hotspot table',
        querystring: Type.Object({ ...queryParameters, ...pageParameters, table }),
        response: answers(Hotspots),
      },
    },
    (request, reply) => {
      const { table, offset, limit } = request.query;
      return ask(reply, 'hotspots', queryOf(request), table, { offset, limit });
    },
  );
}

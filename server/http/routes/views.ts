import type { FastifyReply } from 'fastify';
import Type from 'typebox';
import { Assemblies, Findings, Overview, Runtime, Timeline } from '../../contract/schemas/insights.ts';
import { Summary, ThreadList } from '../../contract/schemas/summary.ts';
import { Callers, CallTree, Graph, Hotspots } from '../../contract/schemas/views.ts';
import type { InputsOf, OperationName } from '../../engine/operations.ts';
import type { App, Services } from '../services.ts';
import {
  described,
  pageParameters,
  queryOf,
  queryParameters,
  snapshotParameter,
  withdrawalOf,
} from '../view-request.ts';

/** The routes that take a Query and nothing else, under the name of their operation. */
const plainViews = [
  ['overview', 'Running, blocked and idle time under the filters', Overview],
  ['assemblies', "The assemblies, and which count as the user's", Assemblies],
  ['timeline', 'Activity and GC pauses over time', Timeline],
  ['runtime', 'GCs, JIT, thread pool and counters', Runtime],
  ['graph', 'The widest frames of the flame graph', Graph],
  ['tree', 'The visible rows of the call tree', CallTree],
  ['report', 'A Markdown brief, as `dotflame report` prints it', Type.Object({ markdown: Type.String() })],
] as const;

export function viewRoutes(app: App, { folder, engine }: Services): void {
  const ask = async <Name extends OperationName>(reply: FastifyReply, name: Name, ...inputs: InputsOf<Name>) =>
    engine.run(name, [await folder.find(queryOf(reply.request).snapshot)], inputs, withdrawalOf(reply));

  app.get('/api/summary', described('What was recorded', snapshotParameter, Summary), async (request, reply) => {
    const summary = await ask(reply, 'summary');
    return request.role === 'owner'
      ? summary
      : { ...summary, description: { ...summary.description, commandLine: undefined } };
  });
  app.get('/api/findings', described('Likely causes, most severe first', snapshotParameter, Findings), (_, reply) =>
    ask(reply, 'findings'),
  );
  for (const [name, summary, result] of plainViews) {
    app.get(`/api/${name}`, described(summary, queryParameters, result), (request, reply) =>
      ask(reply, name, queryOf(request)),
    );
  }

  const paged = { ...queryParameters, ...pageParameters };
  app.get('/api/threads', described('Threads, by work done', paged, ThreadList), (request, reply) =>
    ask(reply, 'threads', queryOf(request), request.query),
  );

  const table = Type.Enum(['exclusive', 'inclusive'], { default: 'exclusive' });
  app.get('/api/hotspots', described('A page of a hotspot table', { ...paged, table }, Hotspots), (request, reply) =>
    ask(reply, 'hotspots', queryOf(request), request.query.table, request.query),
  );

  for (const side of ['callers', 'callees'] as const) {
    app.get(`/api/${side}`, described(`The ${side} of the selected method`, paged, Callers), (request, reply) =>
      ask(reply, 'callers', queryOf(request), side, request.query),
    );
  }
}

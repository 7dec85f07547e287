import type { FastifyRequest } from 'fastify';
import Type from 'typebox';
import { queryFields } from '../../contract/query.ts';
import { ChangeGraph, ChangeTable, History } from '../../contract/schemas/comparison.ts';
import { Overview } from '../../contract/schemas/insights.ts';
import { Histories } from '../../engine/history.ts';
import type { App, Services } from '../services.ts';
import { described, pageParameters, queryOf, queryParameters, withdrawalOf } from '../view-request.ts';

export function comparisonRoutes(app: App, { folder, engine }: Services): void {
  const pairOf = (request: FastifyRequest) =>
    Promise.all([queryOf(request).base, queryOf(request).snapshot].map((path) => folder.find(path)));
  const parameters = { ...queryParameters, base: Type.String({ description: queryFields.base.description }) };

  app.get(
    '/api/compare/overview',
    described('Thread states and named methods of a comparison', parameters, Overview),
    async (request, reply) =>
      engine.run('changeOverview', await pairOf(request), [queryOf(request)], withdrawalOf(reply)),
  );
  app.get(
    '/api/compare/graph',
    described('The differential flame graph', parameters, ChangeGraph),
    async (request, reply) => engine.run('changeGraph', await pairOf(request), [queryOf(request)], withdrawalOf(reply)),
  );
  app.get(
    '/api/compare/table',
    described('A page of methods, before and after', { ...parameters, ...pageParameters }, ChangeTable),
    async (request, reply) =>
      engine.run('changeTable', await pairOf(request), [queryOf(request), request.query], withdrawalOf(reply)),
  );

  const histories = new Histories(folder, engine);
  app.addHook('preClose', async () => histories.close());
  app.get(
    '/api/history',
    described("The selected method's share in each snapshot of its folder", queryParameters, History),
    (request) => histories.of(queryOf(request)),
  );
}

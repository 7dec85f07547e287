import type { FastifyReply, FastifyRequest } from 'fastify';
import { Readable } from 'node:stream';
import type { TProperties } from 'typebox';
import * as Type from 'typebox';
import { DotflameError } from '../../contract/errors.ts';
import { defaultQuery, queryFields } from '../../contract/query.ts';
import { findSubjects, needsBase } from '../../engine/subjects.ts';
import type { QueryDefinition, Route } from '../../queries/definition.ts';
import { queryDefinitions, type QueryName } from '../../queries/run.ts';
import { abortSignalFor, answers, queryOf, queryParameters, snapshotParameter } from '../requests.ts';
import type { App, Services } from '../services.ts';

const processDescription = { description: queryFields.process.description };
const baseParameter = { base: Type.String({ description: queryFields.base.description }) };

function sendDownload(reply: FastifyReply, fileName: string, mediaType: string, chunks: unknown): FastifyReply {
  const encodedName = encodeURIComponent(fileName).replace(
    /['()*]/g,
    (character) => `%${character.charCodeAt(0).toString(16)}`,
  );
  return reply
    .type(mediaType)
    .header('content-disposition', `attachment; filename*=UTF-8''${encodedName}`)
    .send(Readable.from(chunks as AsyncIterable<unknown>, { objectMode: false }));
}

function addRoute(
  app: App,
  { folder, engine }: Services,
  { name, description, needs, parameters = {} }: QueryDefinition<QueryName>,
  { result, visitorsSee, visitorsAsk, ignoresFilters, isLarge }: Route<object, unknown>,
): void {
  const accepted: TProperties = {
    ...(ignoresFilters
      ? { ...snapshotParameter, process: Type.Optional(Type.String(processDescription)) }
      : queryParameters),
    ...(needsBase(needs) && baseParameter),
    ...parameters,
  };
  const schema = {
    summary: description,
    querystring: Type.Object(accepted),
    ...(typeof result !== 'function' && { response: answers(result) }),
  };

  async function answer(request: FastifyRequest, reply: FastifyReply): Promise<unknown> {
    const signal = abortSignalFor(reply);
    const given = request.query as Record<string, unknown>;
    const asked = ignoresFilters
      ? { ...defaultQuery, snapshot: given.snapshot as string, process: (given.process as string | undefined) ?? '' }
      : queryOf(request);
    const values = Object.fromEntries(Object.keys(parameters).map((key) => [key, given[key]]));
    if (request.role !== 'owner') Object.assign(values, visitorsAsk);
    const download = typeof result === 'function' ? result(asked, values) : undefined;
    const [snapshots, query] = await findSubjects(folder, needs, asked);
    if (request.headers.purpose === 'prefetch' && snapshots.some((each) => folder.writes.isBeingWritten(each)))
      throw new DotflameError('unreadable', 'The file is still being written: ask again when it is complete.');
    // HEAD asks only for the headers, and making the file could take minutes.
    if (download && request.method === 'HEAD') return sendDownload(reply, download.fileName, download.mediaType, []);
    if (isLarge && visitorsSee === 'everything') {
      const json = await engine.runToJson(name, snapshots, query, values, signal);
      return reply.type('application/json; charset=utf-8').send(json);
    }
    const value = await engine.run(name, snapshots, query, values, signal);
    const visible = request.role !== 'owner' && typeof visitorsSee === 'function' ? visitorsSee(value) : value;
    return download ? sendDownload(reply, download.fileName, download.mediaType, visible) : visible;
  }
  app.get(`/api/${name}`, { schema, config: { ownerOnly: visitorsSee === 'nothing' } }, answer);
}

/** A route for each query definition that has one. */
export function queryRoutes(app: App, services: Services): void {
  for (const definition of queryDefinitions)
    if (definition.route) addRoute(app, services, definition, definition.route as Route<object, unknown>);
}

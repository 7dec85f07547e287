import helmet from '@fastify/helmet';
import fastifyStatic from '@fastify/static';
import swagger from '@fastify/swagger';
import type { TypeBoxTypeProvider } from '@fastify/type-provider-typebox';
import Fastify, { type FastifyError } from 'fastify';
import { DotflameError, httpStatusOf, toDotflameError } from '../contract/errors.ts';
import { Engine } from '../engine/engine.ts';
import type { Cache } from '../library/cache.ts';
import { Decodes } from '../library/decodes.ts';
import type { SnapshotFolder } from '../library/folder.ts';
import { installed, packageVersion } from '../platform/installation.ts';
import { guardAccess } from './access.ts';
import { downloadRoutes } from './routes/downloads.ts';
import { snapshotRoutes } from './routes/snapshots.ts';
import { uploadRoutes } from './routes/uploads.ts';
import { viewRoutes } from './routes/views.ts';
import type { App, Services } from './services.ts';

export interface AppOptions {
  folder: SnapshotFolder;
  cache: Cache;
}

const securityHeaders = {
  // The server speaks plain HTTP, so nothing here may ask the browser for HTTPS.
  strictTransportSecurity: false,
  crossOriginOpenerPolicy: false,
  originAgentCluster: false,
  contentSecurityPolicy: {
    useDefaults: false,
    directives: {
      defaultSrc: ["'self'"],
      styleSrc: ["'self'", "'unsafe-inline'"],
      imgSrc: ["'self'", 'data:'],
      frameAncestors: ["'none'"],
      baseUri: ["'none'"],
    },
  },
};

function problemOf(error: FastifyError): DotflameError {
  const isClientFault = error.statusCode !== undefined && error.statusCode < 500;
  return isClientFault
    ? new DotflameError('usage', `The request is not valid: ${error.message}.`)
    : toDotflameError(error);
}

/** The whole server, not yet listening. */
export async function buildApp({ folder, cache }: AppOptions): Promise<App> {
  const decodes = new Decodes(cache);
  const services: Services = { folder, decodes, engine: new Engine(decodes) };
  const app = Fastify({ forceCloseConnections: true }).withTypeProvider<TypeBoxTypeProvider>();

  app.setErrorHandler((error: FastifyError, _, reply) => {
    const problem = problemOf(error);
    return reply.code(httpStatusOf(problem.code)).send({ error: problem.toJSON() });
  });
  app.setNotFoundHandler(() => {
    throw new DotflameError('not-found', 'There is nothing at this address: start from the list of snapshots.');
  });
  app.addHook('onListen', async () => services.engine.warmUp());
  app.addHook('onClose', () => Promise.all([decodes.close(), services.engine.close()]));

  await app.register(helmet, securityHeaders);
  guardAccess(app);
  await app.register(fastifyStatic, { root: installed.page });
  await app.register(swagger, {
    openapi: { openapi: '3.1.0', info: { title: 'dotflame', version: packageVersion() } },
  });
  app.get('/api/openapi.json', { schema: { summary: 'This description' } }, () => app.swagger());
  for (const routes of [snapshotRoutes, viewRoutes, downloadRoutes, uploadRoutes]) await routes(app, services);
  return app;
}

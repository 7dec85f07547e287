import helmet from '@fastify/helmet';
import fastifyStatic from '@fastify/static';
import swagger from '@fastify/swagger';
import type { TypeBoxTypeProvider } from '@fastify/type-provider-typebox';
import Fastify, { type FastifyError, type FastifyReply, type FastifyRequest } from 'fastify';
import type { FarMachine } from '../capture/far/far-machine.ts';
import { DotflameError, httpStatusOf, toDotflameError } from '../contract/errors.ts';
import { Engine } from '../engine/engine.ts';
import type { Cache } from '../library/cache.ts';
import { Decodes } from '../library/decodes.ts';
import type { SnapshotFolder } from '../library/folder.ts';
import { installed, packageVersion } from '../platform/installation.ts';
import { guardAccess } from './access.ts';
import { surveyRoutes } from './routes/surveys.ts';
import { queryRoutes } from './routes/queries.ts';
import { dumpRoutes } from './routes/dumps.ts';
import { recordingRoutes } from './routes/recording.ts';
import { sessionRoutes } from './routes/session.ts';
import { snapshotRoutes } from './routes/snapshots.ts';
import { uploadRoutes } from './routes/uploads.ts';
import type { App, Services } from './services.ts';
import type { Sharing } from './sharing.ts';

export interface AppOptions {
  folder: SnapshotFolder;
  cache: Cache;
  sharing?: Sharing;
  targets?: FarMachine[];
  /** Lets the owner in without sharing, where the system cannot tell who is connected. */
  ownerKey?: string;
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

function classifyError(error: FastifyError): DotflameError {
  const isClientFault = error.statusCode !== undefined && error.statusCode < 500;
  return isClientFault
    ? new DotflameError('usage', `The request is not valid: ${error.message}.`)
    : toDotflameError(error);
}

function sendProblem(error: FastifyError, request: FastifyRequest, reply: FastifyReply): FastifyReply {
  const problem = classifyError(error);
  reply.code(httpStatusOf(problem.code));
  if (request.url.startsWith('/api/')) return reply.send({ error: problem.toJSON() });
  if (!request.headers.accept?.includes('text/html'))
    return reply.type('text/plain; charset=utf-8').send(problem.message);
  // A phone lays plain text out as wide as a desktop's window, and so too small to read.
  const text = problem.message.replace(/[&<]/g, (sign) => `&#${sign.charCodeAt(0)};`);
  return reply
    .type('text/html; charset=utf-8')
    .send(
      `<!doctype html><html lang="en"><meta name="viewport" content="width=device-width"><title>dotflame</title><p style="font: 16px/1.4 system-ui">${text}`,
    );
}

/** Some proxies pass their sub-path on, and some strip it. */
function withoutSubPath(url: string, sharing?: Sharing): string {
  const subPath = sharing?.publicUrl?.pathname ?? '/';
  return url.startsWith(subPath) ? url.slice(subPath.length - 1) : url;
}

/** Builds the server with all of its routes. The caller makes it listen. */
export async function buildApp({ folder, cache, sharing, ownerKey, targets = [] }: AppOptions): Promise<App> {
  const decodes = new Decodes(cache);
  const services: Services = { folder, decodes, engine: new Engine(decodes), sharing, targets };
  const app = Fastify({
    // A call tree with all of its rows open makes a URL longer than Node's 16 kB.
    http: { maxHeaderSize: 64 * 1024 },
    forceCloseConnections: true,
    frameworkErrors: sendProblem,
    rewriteUrl: ({ url = '/' }) => withoutSubPath(url, sharing),
  }).withTypeProvider<TypeBoxTypeProvider>();

  app.setErrorHandler(sendProblem);
  app.setNotFoundHandler(() => {
    throw new DotflameError('not-found', 'There is nothing at this address: start from the list of snapshots.');
  });
  // A proxy's cache must not hand one person's answer to somebody without the key.
  app.addHook('onRequest', async (_, reply) => void reply.header('cache-control', 'private, no-cache'));
  // An asset's name holds a hash of its content, so it can be cached for good.
  app.addHook('onSend', async ({ url }, reply) => {
    if (url.startsWith('/assets/') && reply.statusCode === 200)
      reply.header('cache-control', 'private, max-age=31536000, immutable');
  });
  app.addHook('onListen', async () => services.engine.startWorkers());
  app.addHook('onClose', () => Promise.all([decodes.close(), services.engine.close()]));

  await app.register(helmet, securityHeaders);
  await guardAccess(app, sharing, ownerKey);
  await app.register(fastifyStatic, { root: installed.page, cacheControl: false });
  await app.register(swagger, {
    openapi: { openapi: '3.1.0', info: { title: 'dotflame', version: packageVersion() } },
  });
  app.get('/api/openapi.json', { schema: { summary: 'This description' } }, () => app.swagger());
  for (const routes of [
    sessionRoutes,
    snapshotRoutes,
    queryRoutes,
    surveyRoutes,
    uploadRoutes,
    recordingRoutes,
    dumpRoutes,
  ])
    await routes(app, services);
  return app;
}

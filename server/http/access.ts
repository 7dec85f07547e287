import cookie from '@fastify/cookie';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { createHash, timingSafeEqual } from 'node:crypto';
import type { Socket } from 'node:net';
import { DotflameError } from '../contract/errors.ts';
import { isFromOwnUser } from '../platform/connection-user.ts';
import type { App } from './services.ts';
import { isLoopback, type Sharing } from './sharing.ts';

type Role = 'owner' | 'visitor';

declare module 'fastify' {
  interface FastifyRequest {
    role: Role;
  }
  interface FastifyContextConfig {
    /** Closes a GET route to visitors. Routes that change something are always closed to them. */
    ownerOnly?: boolean;
  }
}

const digest = (text: string): Buffer => createHash('sha256').update(text).digest();
const isKey = (offered: string | null | undefined, key: string): boolean =>
  !!offered && timingSafeEqual(digest(offered), digest(key));

const isProxied = ({ headers }: FastifyRequest): boolean =>
  Object.keys(headers).some((name) =>
    /^(forwarded|via|x-forwarded-.*|x-real-ip|x-original-.*|cf-connecting-ip|true-client-ip)$/.test(name),
  );

/** The Host header must be a loopback name too, to stop DNS rebinding: any site can point its name at 127.0.0.1. */
const isLocal = (request: FastifyRequest): boolean =>
  isLoopback(request.socket.remoteAddress ?? '') && isLoopback(request.hostname) && !isProxied(request);

/** The check against cross-site requests. Tools such as curl send neither header, and pass. */
function comesFromOwnPage({ headers }: FastifyRequest): boolean {
  const site = headers['sec-fetch-site'];
  if (site && site !== 'same-origin' && site !== 'none') return false;
  return headers.origin === undefined || headers.origin === `http://${headers.host}`;
}

/** Whether the request has this key. One in the URL becomes a cookie. */
function hasKey(request: FastifyRequest, reply: FastifyReply, key: string, publicUrl?: URL): boolean {
  // Browsers share cookies between the ports of a host, so each key has its own cookie name.
  const name = `dotflame-${digest(key).toString('hex').slice(0, 8)}`;
  if (!isKey(new URLSearchParams(/\?.*/s.exec(request.url)?.[0]).get('key'), key))
    return isKey(request.cookies[name], key);
  const secure = publicUrl?.protocol === 'https:' && request.host === publicUrl.host;
  reply.setCookie(name, key, { httpOnly: true, sameSite: 'lax', secure, maxAge: 90 * 24 * 3600 });
  return true;
}

const needsKey = (): DotflameError =>
  new DotflameError(
    'unauthorized',
    'This dotflame needs its key: open the whole link that it printed, or ask for a new one.',
  );

/** Only keys count here: a tunnel that the owner runs looks just like the owner. */
function roleOnSharedServer(request: FastifyRequest, reply: FastifyReply, { keys, publicUrl }: Sharing): Role {
  const [hasOwnerKey, hasVisitorKey] = [keys.owner, keys.visitor].map((key) => hasKey(request, reply, key, publicUrl));
  if (hasOwnerKey && isLocal(request)) return 'owner';
  if (hasVisitorKey || hasOwnerKey) return 'visitor';
  throw needsKey();
}

const ownConnections = new WeakMap<Socket, Promise<boolean>>();

async function roleOnPrivateServer(request: FastifyRequest, reply: FastifyReply, ownerKey?: string): Promise<Role> {
  if (!isLocal(request)) {
    throw new DotflameError(
      'forbidden',
      'This dotflame serves only its own machine: open it as localhost, or start it with --share.',
    );
  }
  if (ownerKey && hasKey(request, reply, ownerKey)) return 'owner';
  const { socket } = request;
  if (!ownConnections.has(socket)) ownConnections.set(socket, isFromOwnUser(socket));
  if (await ownConnections.get(socket)) return 'owner';
  // So that a reload asks the system again.
  reply.header('connection', 'close');
  if (ownerKey) throw needsKey();
  throw new DotflameError(
    'forbidden',
    'This dotflame serves only the user who started it: connect as that user, or start it with --share --host 127.0.0.1 and open a link that it prints.',
  );
}

/** `ownerKey` is for a server that does not share, on a system that cannot tell who is connected. */
export async function guardAccess(app: App, sharing?: Sharing, ownerKey?: string): Promise<void> {
  await app.register(cookie);
  app.decorateRequest('role', 'visitor');
  app.addHook('onRequest', async (request, reply) => {
    request.role = sharing
      ? roleOnSharedServer(request, reply, sharing)
      : await roleOnPrivateServer(request, reply, ownerKey);

    const isReading = request.method === 'GET' || request.method === 'HEAD';
    if (!isReading || request.routeOptions.config.ownerOnly) {
      if (request.role !== 'owner')
        throw new DotflameError('forbidden', 'Visitors can only read: ask whoever runs this dotflame.');
      if (!comesFromOwnPage(request))
        throw new DotflameError('forbidden', 'Only the dotflame page itself may do this: do it from there.');
    }
    const [path, search] = request.url.split(/\?(.*)/s);
    const parameters = new URLSearchParams(search);
    if (path === '/' && parameters.has('key')) {
      parameters.delete('key');
      return reply.redirect(`./${parameters.size ? `?${parameters.toString().replaceAll('%2F', '/')}` : ''}`, 303);
    }
  });
}

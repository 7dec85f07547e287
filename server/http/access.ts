import cookie from '@fastify/cookie';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { createHash, timingSafeEqual } from 'node:crypto';
import { DotflameError } from '../contract/errors.ts';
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

/** The role that a request's key gives it. A key in the URL becomes a cookie. */
function roleOnSharedServer(
  request: FastifyRequest,
  reply: FastifyReply,
  offered: string | null,
  { keys, publicUrl }: Sharing,
): Role {
  // Browsers share cookies between the ports of a host, so each key has its own cookie name.
  const hasKey = (key: string): boolean => {
    const name = `dotflame-${digest(key).toString('hex').slice(0, 8)}`;
    const secure = publicUrl?.protocol === 'https:' && request.host === publicUrl.host;
    if (isKey(offered, key))
      reply.setCookie(name, key, { httpOnly: true, sameSite: 'lax', secure, maxAge: 90 * 24 * 3600 });
    return isKey(offered, key) || isKey(request.cookies[name], key);
  };
  const [hasOwnerKey, hasVisitorKey] = [hasKey(keys.owner), hasKey(keys.visitor)];
  // A proxy may add no forwarding header. With its defaults, nginx shows only by using HTTP/1.0.
  const looksDirect =
    !publicUrl && request.raw.httpVersion !== '1.0' && /^(localhost|127\.0\.0\.1|\[::1\])$/i.test(request.hostname);
  if (isLocal(request) && (hasOwnerKey || looksDirect)) return 'owner';
  if (hasVisitorKey || hasOwnerKey) return 'visitor';
  throw new DotflameError(
    'unauthorized',
    'This dotflame needs its key: open the whole link that it printed, or ask for a new one.',
  );
}

export async function guardAccess(app: App, sharing?: Sharing): Promise<void> {
  await app.register(cookie);
  app.decorateRequest('role', 'visitor');
  app.addHook('onRequest', async (request, reply) => {
    const [path, search] = request.url.split(/\?(.*)/s);
    const parameters = new URLSearchParams(search);
    if (!sharing && !isLocal(request)) {
      throw new DotflameError(
        'forbidden',
        'This dotflame serves only its own machine: open it as localhost, or start it with --share.',
      );
    }
    request.role = sharing ? roleOnSharedServer(request, reply, parameters.get('key'), sharing) : 'owner';

    const isReading = request.method === 'GET' || request.method === 'HEAD';
    if (!isReading || request.routeOptions.config.ownerOnly) {
      if (request.role !== 'owner')
        throw new DotflameError('forbidden', 'Visitors can only read: ask whoever runs this dotflame.');
      if (!comesFromOwnPage(request))
        throw new DotflameError('forbidden', 'Only the dotflame page itself may do this: do it from there.');
    }
    if (path === '/' && parameters.has('key')) {
      parameters.delete('key');
      return reply.redirect(`./${parameters.size ? `?${parameters.toString().replaceAll('%2F', '/')}` : ''}`, 303);
    }
  });
}

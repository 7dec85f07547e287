import type { FastifyRequest } from 'fastify';
import { DotflameError } from '../contract/errors.ts';
import type { App } from './services.ts';

const isLoopbackName = (hostname: string): boolean => /^(localhost|127(\.\d{1,3}){3}|\[::1\])$/i.test(hostname);

/** Browsers name the page that sent a request. Tools such as curl name none. */
function comesFromOwnPage({ headers }: FastifyRequest): boolean {
  const site = headers['sec-fetch-site'];
  if (site && site !== 'same-origin' && site !== 'none') return false;
  return headers.origin === undefined || headers.origin === `http://${headers.host}`;
}

export const isReading = ({ method }: FastifyRequest): boolean => method === 'GET' || method === 'HEAD';

export function guardAccess(app: App): void {
  app.addHook('onRequest', async (request) => {
    // Another site can point a name of its own at 127.0.0.1, and would then count as the page's origin.
    if (!isLoopbackName(request.hostname)) {
      throw new DotflameError('forbidden', 'This host name is not one that dotflame serves: open it as localhost.');
    }
    if (!isReading(request) && !comesFromOwnPage(request)) {
      throw new DotflameError('forbidden', 'Only the dotflame page itself may change anything: do it from there.');
    }
  });
}

import { createServer } from 'node:net';
import { systemCodeOf } from '../contract/errors.ts';

/**
 * A browser tries both loopback addresses for `localhost`. If another server holds the port on either, a link may
 * reach that one, although listening on the other succeeds.
 */
export async function checkLocalhostIsFree(port: number): Promise<void> {
  for (const host of ['127.0.0.1', '::1']) {
    await new Promise<void>((resolve, reject) => {
      const probe = createServer((socket) => socket.destroy());
      // Any other error means that this machine lacks the address, or comes again when the server listens.
      probe.once('error', (error) => (systemCodeOf(error) === 'EADDRINUSE' ? reject(error) : resolve()));
      probe.listen({ port, host }, () => probe.close(() => resolve()));
    });
  }
}

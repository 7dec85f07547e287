import { once } from 'node:events';
import { createServer as createHttpServer } from 'node:http';
import { createServer, type AddressInfo, type Server } from 'node:net';
import { createInterface } from 'node:readline';

export async function listenOnLoopback(server: Server): Promise<number> {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return (server.address() as AddressInfo).port;
}

/** The slow servers that Dependencies.cs describes. Their connections end with the program that made them. */
export async function startDependencies(): Promise<{ env: Record<string, string>; stop(): void }> {
  const http = createHttpServer((request, response) => {
    if (request.url === '/missing') response.statusCode = 404;
    setTimeout(() => response.end('42'), Number(/[?&]ms=(\d+)/.exec(request.url ?? '')?.[1] ?? 0));
  });
  const lines = createServer({ noDelay: true }, (socket) => {
    const drop = (): void => void socket.destroy();
    createInterface({ input: socket.on('error', drop) })
      .on('line', (line) => setTimeout(() => socket.write(`${line}\n`), parseInt(line) || 0))
      .on('error', drop);
  });
  return {
    env: {
      CASES_HTTP: `http://127.0.0.1:${await listenOnLoopback(http)}`,
      CASES_LINES: `127.0.0.1:${await listenOnLoopback(lines)}`,
    },
    stop() {
      http.close();
      lines.close();
    },
  };
}

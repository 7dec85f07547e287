import { execa } from 'execa';
import { once } from 'node:events';
import { createServer as createSocket, type AddressInfo } from 'node:net';
import { join, sep } from 'node:path';
import { createServer } from 'vite';
import { defaultPort } from '../contract/defaults.ts';
import { DotflameError } from '../contract/errors.ts';
import { isFromOwnUser } from '../platform/connection-user.ts';
import { installed, packageRoot } from '../platform/installation.ts';
import { buildServer, buildStale } from './build.ts';

async function freePort(): Promise<number> {
  const socket = createSocket().listen(0, '127.0.0.1');
  await once(socket, 'listening');
  const { port } = socket.address() as AddressInfo;
  await once(socket.close(), 'close');
  return port;
}

/** Vite serves the page on the usual port and passes the API to a server that restarts when its source changes. */
export async function serveWithHotReload(serveArguments: string[]): Promise<void> {
  await buildStale();
  const apiPort = await freePort();
  const vite = await createServer({
    configFile: join(packageRoot, 'web', 'vite.config.ts'),
    // To the server, whatever Vite passes on comes from its own user.
    plugins: [
      {
        name: 'own-user-only',
        configureServer: ({ middlewares }) =>
          void middlewares.use('/api/', (request, response, next) =>
            isFromOwnUser(request.socket).then((isOwn) => (isOwn ? next() : response.writeHead(403).end())),
          ),
      },
    ],
    server: {
      host: '127.0.0.1',
      port: defaultPort,
      strictPort: true,
      proxy: { '/api/': { target: `http://127.0.0.1:${apiPort}`, changeOrigin: false } },
    },
  });
  await vite.listen().catch(async () => {
    await vite.close();
    throw new DotflameError('port-busy', `Port ${defaultPort} is in use: stop the program that holds it.`);
  });

  const startApi = () =>
    execa('node', [installed.command, 'serve', ...serveArguments, '--port', String(apiPort)], {
      stderr: 'inherit',
      reject: false,
    });
  let api = startApi();
  let restarts = Promise.resolve();
  const serverFolder = join(packageRoot, 'server');
  vite.watcher.add(serverFolder).on('change', (file) => {
    if (!file.startsWith(serverFolder + sep)) return;
    restarts = restarts
      .then(async () => {
        await buildServer();
        api.kill();
        await api;
        api = startApi();
      })
      .catch(console.error);
  });
  console.log(`dotflame is at http://localhost:${defaultPort} with hot reload`);
}

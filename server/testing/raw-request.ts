import { request } from 'node:http';

/** fetch() will not send a Host header of our choosing, nor a path with dots in it. */
export function rawRequest(serverUrl: string, path: string, headers: Record<string, string> = {}, method = 'GET') {
  const { hostname, port } = new URL(serverUrl);
  return new Promise<{ status?: number; headers: Record<string, unknown>; body: string }>((resolve, reject) => {
    request({ hostname, port, path, headers, method }, async (response) =>
      resolve({
        status: response.statusCode,
        headers: response.headers,
        body: Buffer.concat(await response.toArray()).toString(),
      }),
    )
      .on('error', reject)
      .end();
  });
}

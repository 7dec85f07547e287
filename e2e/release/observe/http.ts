import { serve, type Server } from '../../../server/testing/programs.ts';
import { jsonFacts } from './json.ts';

export async function withServer<Result>(
  serveArguments: Parameters<typeof serve>,
  use: (server: Server) => Promise<Result>,
): Promise<Result> {
  const server = await serve(...serveArguments);
  return use(server).finally(server.stop);
}

/** Sends a request such as `GET /api/session`. */
export function send({ url }: Pick<Server, 'url'>, ask: string, options: RequestInit = {}): Promise<Response> {
  const [method, route] = ask.split(' ');
  return fetch(new URL(route, url), { method, redirect: 'manual', ...options });
}

export async function answerFacts(answer: Response, values: string[] = []): Promise<string[]> {
  const mediaType = answer.headers.get('content-type')?.split(';')[0];
  const fileName = answer.headers.get('content-disposition')?.split("''")[1];
  const text = await answer.text();
  return [
    `status ${answer.status}`,
    ...(mediaType ? [`type ${mediaType}`] : []),
    ...(fileName ? [`saved as ${fileName}`] : []),
    ...(mediaType === 'application/json' ? jsonFacts(JSON.parse(text), [...values, '$.error.code']) : []),
  ];
}

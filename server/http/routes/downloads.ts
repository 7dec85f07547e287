import type { FastifyReply } from 'fastify';
import { posix } from 'node:path';
import { Readable } from 'node:stream';
import Type from 'typebox';
import type { App, Services } from '../services.ts';
import { snapshotParameter } from '../view-request.ts';

function sendDownload(
  reply: FastifyReply,
  fileName: string,
  mediaType: string,
  chunks: AsyncIterable<unknown>,
): FastifyReply {
  const encodedName = encodeURIComponent(fileName).replace(
    /['()*]/g,
    (character) => `%${character.charCodeAt(0).toString(16)}`,
  );
  return reply
    .type(mediaType)
    .header('content-disposition', `attachment; filename*=UTF-8''${encodedName}`)
    .send(Readable.from(chunks, { objectMode: false }));
}

const parseParameters = Type.Object({
  ...snapshotParameter,
  top: Type.Optional(Type.Integer({ minimum: 0 })),
  filter: Type.Optional(Type.String()),
  maxDepth: Type.Optional(Type.Integer({ minimum: 0 })),
  minPercent: Type.Optional(Type.Number({ minimum: 0, maximum: 100 })),
});

export function downloadRoutes(app: App, { folder, engine }: Services): void {
  app.get(
    '/api/parse',
    { schema: { summary: 'The raw profile, as `dotflame parse` writes it', querystring: parseParameters } },
    async (request, reply) => {
      const { snapshot: path, ...options } = request.query;
      const chunks = await engine.run('rawJson', [await folder.find(path)], [path, options]);
      return sendDownload(reply, `${posix.basename(path)}.json`, 'application/json; charset=utf-8', chunks);
    },
  );
}

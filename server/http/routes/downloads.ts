import type { FastifyReply } from 'fastify';
import { posix } from 'node:path';
import { Readable } from 'node:stream';
import Type from 'typebox';
import { DotflameError } from '../../contract/errors.ts';
import { exportFormatNames, exportFormats, findExportFormat } from '../../contract/export-formats.ts';
import type { App, Services } from '../services.ts';
import { queryOf, queryParameters, snapshotParameter, withdrawalOf } from '../view-request.ts';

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

const formatList = exportFormatNames.join(', ');
const exportParameters = Type.Object({
  ...queryParameters,
  format: Type.String({ description: `One of: ${formatList}` }),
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

  app.get(
    '/api/export',
    { schema: { summary: 'The view as a file, as `dotflame export` writes it', querystring: exportParameters } },
    async (request, reply) => {
      const format = findExportFormat(request.query.format);
      if (!format) throw new DotflameError('usage', `There is no such export format: choose from ${formatList}.`);
      const query = queryOf(request);
      const chunks = await engine.run(
        'export',
        [await folder.find(query.snapshot)],
        [query, format],
        withdrawalOf(reply),
      );
      const { extension, mediaType } = exportFormats[format];
      return sendDownload(reply, `${posix.basename(query.snapshot)}.${extension}`, mediaType, chunks);
    },
  );
}

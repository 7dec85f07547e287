import multipart from '@fastify/multipart';
import * as Type from 'typebox';
import { UploadResult } from '../../contract/schemas/library.ts';
import { maxFileBytes, receiveUpload } from '../../library/uploads.ts';
import { answers } from '../requests.ts';
import type { App, Services } from '../services.ts';

export async function uploadRoutes(app: App, { folder }: Services): Promise<void> {
  await app.register(multipart, { limits: { fileSize: maxFileBytes, files: 1000, fields: 0 } });
  app.post(
    '/api/upload',
    {
      schema: {
        summary: 'Add files to the folder, a whole family at once',
        querystring: Type.Object({
          folder: Type.Optional(Type.String({ maxLength: 1000, description: 'A subfolder to add them to' })),
        }),
        consumes: ['multipart/form-data'],
        response: answers(UploadResult),
      },
    },
    (request) => receiveUpload(folder, request.files(), request.query.folder),
  );
}

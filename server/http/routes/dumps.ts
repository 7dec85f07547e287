import * as Type from 'typebox';
import { DumpObject, DumpWaste } from '../../contract/schemas/dump.ts';
import { findWaste, readObject } from '../../engine/dump-values.ts';
import { abortSignalFor, described, snapshotParameter } from '../requests.ts';
import type { App, Services } from '../services.ts';

const objectParameters = {
  ...snapshotParameter,
  object: Type.String({ pattern: '^(0x)?[0-9a-fA-F]{1,16}$', description: 'Its address' }),
  offset: Type.Integer({ minimum: 0, maximum: 2 ** 31 - 1, default: 0, description: "The first of an array's items" }),
};

/** These give the values in a dump, so a visitor sees nothing of them. */
export function dumpRoutes(app: App, { folder }: Services): void {
  const config = { ownerOnly: true };
  app.get(
    '/api/dump/object',
    { ...described("An object of a dump, with its fields' values", objectParameters, DumpObject), config },
    async ({ query: { snapshot, object, offset } }, reply) =>
      readObject(
        await folder.find(snapshot),
        object,
        offset,
        abortSignalFor(reply.header('cache-control', 'no-store')),
      ),
  );
  app.get(
    '/api/dump/waste',
    { ...described("A dump's duplicate strings and nearly empty collections", snapshotParameter, DumpWaste), config },
    async ({ query: { snapshot } }, reply) =>
      findWaste(await folder.find(snapshot), abortSignalFor(reply.header('cache-control', 'no-store'))),
  );
}

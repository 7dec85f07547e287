import type { TypeBoxTypeProvider } from '@fastify/type-provider-typebox';
import type {
  FastifyBaseLogger,
  FastifyInstance,
  RawReplyDefaultExpression,
  RawRequestDefaultExpression,
  RawServerDefault,
} from 'fastify';
import type { FarMachine } from '../capture/far/far-machine.ts';
import type { Engine } from '../engine/engine.ts';
import type { Decodes } from '../library/decodes.ts';
import type { SnapshotFolder } from '../library/folder.ts';

import type { Sharing } from './sharing.ts';

export type App = FastifyInstance<
  RawServerDefault,
  RawRequestDefaultExpression,
  RawReplyDefaultExpression,
  FastifyBaseLogger,
  TypeBoxTypeProvider
>;

export interface Services {
  folder: SnapshotFolder;
  decodes: Decodes;
  engine: Engine;
  sharing?: Sharing;
  /** The other machines that the server was started with. */
  targets: FarMachine[];
}

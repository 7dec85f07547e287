import type { FastifyReply, FastifyRequest } from 'fastify';
import * as Type from 'typebox';
import type { TProperties, TSchema } from 'typebox';
import type { Field } from '../contract/query-fields.ts';
import { parseQuery, queryFields, type Query } from '../contract/query.ts';
import { ErrorResponse } from '../contract/schemas/basics.ts';

function schemaOf({ description, repeats, choices }: Field<unknown>): TSchema {
  const allowed = choices ? `. One of: ${choices.filter(Boolean).join(', ')}` : '';
  return Type.Optional(
    repeats ? Type.Array(Type.String(), { description }) : Type.String({ description: description + allowed }),
  );
}

export const snapshotParameter = { snapshot: Type.String({ description: queryFields.snapshot.description }) };

/** The Query as route parameters. `queryOf` checks the values, so that the page and the API agree on them. */
export const queryParameters = {
  ...Object.fromEntries(Object.entries(queryFields).map(([name, field]) => [name, schemaOf(field)])),
  ...snapshotParameter,
};

export const answers = <Schema extends TSchema>(schema: Schema) => ({ 200: schema, default: ErrorResponse });

export const queryOf = ({ url }: FastifyRequest): Query => parseQuery(new URL(url, 'http://localhost').searchParams);

/** Fires when the client goes away, as the page does when a click supersedes a request. */
export function abortSignalFor(reply: FastifyReply): AbortSignal {
  const controller = new AbortController();
  // Aborting is costly, and there is nothing to stop after a whole answer.
  reply.raw.once('close', () => reply.raw.writableFinished || controller.abort());
  return controller.signal;
}

export const described = <Parameters extends TProperties, Result extends TSchema>(
  summary: string,
  parameters: Parameters,
  result: Result,
) => ({
  schema: { summary, querystring: Type.Object(parameters), response: answers(result) },
});

import type { Facts } from '../release.ts';

interface Schema {
  type?: string | string[];
  enum?: unknown[];
  examples?: unknown[];
  anyOf?: Schema[];
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
  additionalProperties?: Schema | boolean;
}

interface Body {
  content?: Record<string, { schema: Schema }>;
}

interface Operation {
  parameters?: { name: string; required?: boolean; schema: Schema }[];
  requestBody?: Body;
  responses: Record<string, Body>;
}

export interface OpenApi {
  paths: Record<string, Record<string, Operation>>;
}

/** A caller relies on a request's fields staying optional, and on an answer's staying present. */
type Promised = 'optional' | 'present';

function* schemaFacts(schema: Schema, path: string, promised: Promised): Generator<string> {
  for (const type of [schema.type ?? []].flat()) yield `${path}: ${type}`;
  for (const choice of schema.enum ?? schema.examples ?? []) yield `${path} may be ${choice}`;
  for (const variant of schema.anyOf ?? []) yield* schemaFacts(variant, path, promised);
  if (schema.items) yield* schemaFacts(schema.items, `${path}[]`, promised);
  if (typeof schema.additionalProperties === 'object')
    yield* schemaFacts(schema.additionalProperties, `${path}.*`, promised);
  for (const [name, property] of Object.entries(schema.properties ?? {})) {
    if (promised === (schema.required?.includes(name) ? 'present' : 'optional')) yield `${path}.${name} is ${promised}`;
    yield* schemaFacts(property, `${path}.${name}`, promised);
  }
}

const bodyFacts = (body: Body | undefined, path: string, promised: Promised): string[] =>
  Object.values(body?.content ?? {}).flatMap(({ schema }) => [...schemaFacts(schema, path, promised)]);

function operationFacts({ parameters = [], requestBody, responses }: Operation): string[] {
  return [
    'exists',
    ...parameters.flatMap(({ name, required, schema }) => [
      ...schemaFacts(schema, `?${name}`, 'optional'),
      ...(required ? [] : [`?${name} is optional`]),
    ]),
    ...bodyFacts(requestBody, 'body', 'optional'),
    ...Object.entries(responses).flatMap(([status, body]) => bodyFacts(body, status, 'present')),
  ];
}

export const openApiFacts = ({ paths }: OpenApi): Facts =>
  Object.fromEntries(
    Object.entries(paths).flatMap(([route, operations]) =>
      Object.entries(operations).map(([method, each]) => [`${method.toUpperCase()} ${route}`, operationFacts(each)]),
    ),
  );

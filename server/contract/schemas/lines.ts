import type { Static } from 'typebox';
import * as Type from 'typebox';
import { Method, noticeSchemas, Problem } from './basics.ts';
import { Scope } from './views.ts';

const Weights = { inclusive: Type.Number(), exclusive: Type.Number() };

export const LineRow = Type.Object({
  line: Type.Number(),
  lastLine: Type.Optional(
    Type.Number({ description: 'Optimised code merges the lines up to this one, so some of the weight may be theirs' }),
  ),
  ...Weights,
  calleeCount: Type.Number(),
  callees: Type.Array(Type.Object({ method: Method, inclusive: Type.Number() }), { description: 'The heaviest' }),
});
export type LineRow = Static<typeof LineRow>;

export const Lines = Type.Object({
  ...Scope,
  ...noticeSchemas,
  subject: Type.Optional(Type.Object({ method: Method, ...Weights })),
  file: Type.Optional(Type.String({ description: 'As the PDB names it. A visitor gets only its name' })),
  firstLine: Type.Optional(Type.Number()),
  lastLine: Type.Optional(Type.Number()),
  lines: Type.Array(LineRow, { description: 'Those that have weight, in their order' }),
  withoutLine: Type.Object(Weights, { description: 'What is on no line of that file' }),
  problems: Type.Array(Problem, { description: 'Why lines or the text are missing' }),
  text: Type.Optional(
    Type.Object({ startLine: Type.Number(), lines: Type.Array(Type.String()) }, { description: 'Not for a visitor' }),
  ),
  isBlurred: Type.Optional(Type.Boolean({ description: "The runtime's sampler took the samples" })),
  localFile: Type.Optional(Type.String({ description: 'The file on this machine; for the local user only' })),
  url: Type.Optional(
    Type.String({ description: 'Its Source Link address, which is never fetched; not for a visitor' }),
  ),
});
export type Lines = Static<typeof Lines>;

export const linesCaveat = ({ isBlurred }: Pick<Lines, 'isBlurred'>): string =>
  `Time is on the exact line unless a range is shown, and a callee that has no frame because it was inlined counts as the line that calls it.${
    isBlurred ? " Own time is blurred, since the runtime's sampler meets a thread only at its next safe point." : ''
  }`;

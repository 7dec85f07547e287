import type { Static } from 'typebox';
import * as Type from 'typebox';
import { Finding } from './diagnosis.ts';

export const caseFormat = 'dotflame-case';

/** It names a file in the case's own archive, and so goes into links. */
const member = Type.String({ pattern: '^\\w[\\w.-]{0,99}$' });

export const Step = Type.Object({
  capture: Type.Enum(['recording', 'heap', 'stacks']),
  adds: Type.Optional(Type.Array(Type.Enum(['requests', 'allocations']), { description: 'To a default recording' })),
  durationMs: Type.Optional(Type.Number({ minimum: 0, maximum: 3600_000, description: 'Of a recording' })),
  endedAfterMs: Type.Optional(Type.Number({ minimum: 0, description: 'If the program or the user ended it sooner' })),
  why: Type.String(),
  atMs: Type.Number({ minimum: 0, description: 'When it began, from the start of the first' }),
  fired: Type.Optional(Type.String({ description: 'What it waited for. It then has the time before that too' })),
  file: Type.Optional(member),
  skipped: Type.Optional(Type.String({ description: 'Why it has no file' })),
  routes: Type.Optional(
    Type.Array(Type.Object({ name: Type.String(), count: Type.Number(), meanMs: Type.Optional(Type.Number()) })),
  ),
});
export type Step = Static<typeof Step>;

export const CaseFinding = Type.Object({
  ...Finding.properties,
  snapshot: member,
  base: Type.Optional(member),
  sourceSnapshot: Type.Optional(member),
});
export type CaseFinding = Static<typeof CaseFinding>;

/** The case.json in a case's archive. Users keep these files, so version 1 must stay readable. */
export const CaseFile = Type.Object({
  format: Type.Literal(caseFormat),
  version: Type.Literal(1),
  program: Type.Optional(Type.String()),
  processId: Type.Integer(),
  takenAt: Type.String(),
  durationMs: Type.Number(),
  check: Type.Optional(
    Type.Object(
      {
        outcome: Type.Enum(['gone', 'remains', 'unclear']),
        text: Type.String(),
        of: Type.Optional(Type.String({ description: 'Its file name' })),
      },
      { description: "What became of an earlier case's cause" },
    ),
  ),
  findings: Type.Array(CaseFinding),
  ruledOut: Type.Array(Type.String()),
  unseen: Type.Array(Type.String()),
  steps: Type.Array(Step, { maxItems: 100 }),
});
export type CaseFile = Static<typeof CaseFile>;

import * as Type from 'typebox';
import { runHeapGate } from '../diagnosis/heap-gate.ts';
import { defineQuery } from './definition.ts';

export const heapGate = defineQuery({
  name: 'heap/gate',
  description: 'Whether the first heap has outgrown the bases after it',
  needs: 'runs',
  parameters: { names: Type.Array(Type.String()), limitPercent: Type.Optional(Type.Number()) },
  run: runHeapGate,
});

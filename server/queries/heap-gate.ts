import * as Type from 'typebox';
import { runHeapGate } from '../diagnosis/change/heap-gate.ts';
import { defineQuery } from './definition.ts';

export const heapGate = defineQuery({
  name: 'heap/gate',
  description: 'Whether the later heaps have outgrown the earlier',
  needs: 'runs',
  parameters: { limitPercent: Type.Optional(Type.Number()) },
  run: runHeapGate,
});

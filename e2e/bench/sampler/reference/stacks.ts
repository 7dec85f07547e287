import { closeSync, openSync, rmSync } from 'node:fs';
import type { Stack } from '../shares.ts';
import { wordAt } from './bytes.ts';
import { codeMappings } from './mappings.ts';
import { listMethods } from './methods.ts';
import { readSamples, type Registers, type Sample } from './perf-data.ts';
import type { PerfData } from './perf.ts';
import { placeFinder, type PlaceFinder } from './places.ts';
import type { Rule } from './rule.ts';

interface Frame extends Registers {
  /** It may be at any instruction, where the others are at a call. */
  wasInterrupted: boolean;
}

/** The runtime's stubs have no unwind data. They push a few words at most. */
const stubRules = [8, 16, 24, 32].map((offset): Rule => ({ base: 'sp', offset }));

function callerOf(sample: Sample, frame: Frame, { base, offset, savedBp }: Rule): Frame | undefined {
  const sp = frame[base] + offset;
  if (sp < frame.sp + 8 || sp > sample.sp + sample.stack.length) return undefined;
  const wordBelow = (bytes: number): number => wordAt(sample.stack, sp - bytes - sample.sp);
  // In a native epilog the rule still names the place from which rbp has been popped.
  const isSaved = savedBp !== undefined && sp - savedBp >= frame.sp;
  return { sp, ip: wordBelow(8), bp: isSaved ? wordBelow(savedBp) : frame.bp, wasInterrupted: false };
}

/** The kernel saved its registers in a ucontext_t, at the stack pointer. */
function beforeSignal(sample: Sample, { sp: context }: Frame): Frame | undefined {
  if (context + 176 > sample.sp + sample.stack.length) return undefined;
  const [bp, sp, ip] = [120, 160, 168].map((offset) => wordAt(sample.stack, context + offset - sample.sp));
  return sp > context ? { bp, sp, ip, wasInterrupted: true } : undefined;
}

function unwind(sample: Sample, placeAt: PlaceFinder, frame: Frame | undefined): Stack {
  const methods: string[] = [];
  while (frame) {
    const { method, rule } = placeAt(frame.ip, frame.wasInterrupted) ?? {};
    if (method) methods.push(method);
    if (rule === 'outermost') return { methods, weight: 1, isBroken: false };
    if (!rule) break;
    frame = rule === 'signal' ? beforeSignal(sample, frame) : callerOf(sample, frame, rule);
  }
  if (frame?.wasInterrupted) {
    for (const rule of stubRules) {
      const outer = unwind(sample, placeAt, callerOf(sample, frame, rule));
      if (!outer.isBroken) return { ...outer, methods: [...methods, ...outer.methods] };
    }
  }
  return { methods, weight: 1, isBroken: true };
}

/**
 * The reference, from a process that still runs. perf's own chains follow rbp, so they lose the caller of every function
 * that keeps no frame there. So perf only copies the registers and the stack, and they are unwound here, with no code of
 * dotflame's, by the tables that the compilers wrote. A stack is whole only if each return address follows a call and the
 * last is the thread's start. The rest count as broken, and no share can be off by more than theirs, chance apart.
 */
export async function referenceStacks(pid: number, perfData: PerfData): Promise<Stack[]> {
  const methods = await listMethods(pid);
  const memory = openSync(`/proc/${pid}/mem`, 'r');
  try {
    const placeAt = placeFinder(memory, codeMappings(pid), methods);
    return Array.from(readSamples(perfData), (sample) => unwind(sample, placeAt, { ...sample, wasInterrupted: true }));
  } finally {
    closeSync(memory);
    // It has hundreds of megabytes.
    rmSync(perfData.file);
  }
}

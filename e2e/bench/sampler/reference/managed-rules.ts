import { readFileSync } from 'node:fs';
import { readAt, wordAt } from './bytes.ts';
import type { Mapping } from './mappings.ts';
import { rangeAt, type Range } from './ranges.ts';
import type { Rule } from './rule.ts';

/** A method's main body or one of its handlers. The runtime describes its prolog as Windows does, on Linux too. */
interface RuntimeFunction extends Range {
  unwindInfo: number;
}

const Operation = { push: 0, allocateLarge: 1, allocateSmall: 2, setFrame: 3, save: 4, saveFar: 5, setFrameFar: 11 };
const rbp = 5;

const parseFunctions = (table: Buffer, base: number): RuntimeFunction[] =>
  Array.from({ length: table.length / 12 }, (_, index) => {
    const [start, end, unwindInfo] = [0, 4, 8].map((field) => base + table.readUInt32LE(12 * index + field));
    return { start, end, unwindInfo };
  });

/** The word before compiled code points to a header, which has four pointers and then the counted table. */
function compiledFunctions(memory: number, method: Range): RuntimeFunction[] {
  const header = wordAt(readAt(memory, method.start - 8, 8), 0);
  const table = readAt(memory, header + 36, 12 * readAt(memory, header + 32, 4).readUInt32LE());
  return parseFunctions(table, method.start - table.readUInt32LE());
}

const functionsOfImage = new WeakMap<Mapping, RuntimeFunction[]>();

/** The exception directory of a ReadyToRun image, whose code is in this mapping. */
function precompiledFunctions({ path, start, end, offset }: Mapping): RuntimeFunction[] {
  const image = readFileSync(path);
  const header = image.readUInt32LE(0x3c);
  const sections = Array.from({ length: image.readUInt16LE(header + 6) }, (_, index) => {
    const entry = header + 24 + image.readUInt16LE(header + 20) + 40 * index;
    const [address, size, position, flags] = [12, 16, 20, 36].map((field) => image.readUInt32LE(entry + field));
    return { start: address, end: address + size, position, isCode: (flags & 0x2000_0000) !== 0 };
  });
  const [directory, size] = [160, 164].map((field) => image.readUInt32LE(header + field));
  const holder = rangeAt(sections, directory);
  const code = sections.findLast(({ isCode, position }) => isCode && position < offset + end - start);
  if (!holder || !code) throw new Error(`${path} has no unwind data.`);
  const position = directory - holder.start + holder.position;
  return parseFunctions(image.subarray(position, position + size), start - offset + code.position - code.start);
}

/** Undoes as much of the prolog as has run. */
function prologRule(memory: number, { start, unwindInfo }: RuntimeFunction, address: number): Rule {
  const head = readAt(memory, unwindInfo, 4);
  const codes = readAt(memory, unwindInfo + 4, 2 * head[2]);
  let base: Rule['base'] = 'sp';
  let offset = 0;
  let bpOffset: number | undefined;
  for (let at = 0; at < codes.length;) {
    const [operation, operand] = [codes[at + 1] & 15, codes[at + 1] >> 4];
    const isLarge = operation === Operation.allocateLarge;
    const isFar = operation === Operation.saveFar || operation === Operation.setFrameFar || (isLarge && operand === 1);
    const extraBytes = isFar ? 4 : isLarge || operation === Operation.save ? 2 : 0;
    const extra = extraBytes && codes.readUIntLE(at + 2, extraBytes);
    const hasRun = codes[at] <= address - start;
    at += 2 + extraBytes;
    if (!hasRun) continue;
    if (operation === Operation.push) {
      if (operand === rbp) bpOffset = offset;
      offset += 8;
    } else if (operation === Operation.allocateSmall) offset += 8 * operand + 8;
    else if (isLarge) offset += isFar ? extra : 8 * extra;
    else if (operation === Operation.setFrame || operation === Operation.setFrameFar)
      [base, offset] = ['bp', -16 * (isFar ? extra : head[3] >> 4)];
  }
  return { base, offset: offset + 8, savedBp: bpOffset === undefined ? undefined : offset + 8 - bpOffset };
}

/** Unwind data leaves out epilogs. Once the frame is freed, one is only pops and then a return or a jump to another method. */
function epilogRule(memory: number, method: Range, address: number): Rule | undefined {
  const code = readAt(memory, address, 32);
  const popped: number[] = [];
  let at = 0;
  for (; ; at++) {
    const isExtended = code[at] === 0x41 && code[at + 1] >> 3 === 0x0b;
    if (isExtended) at++;
    if (code[at] >> 3 !== 0x0b) break;
    popped.push((code[at] & 7) + (isExtended ? 8 : 0));
  }
  const target = code[at] === 0xe9 ? address + at + 5 + code.readInt32LE(at + 1) : method.start;
  const leaves = code[at] === 0xc3 || target < method.start || target >= method.end;
  // A switch also jumps through a register, but without the prefix REX.W.
  const hasPrefix = code[at] >> 3 === 0x09;
  const [opcode, operand] = code.subarray(hasPrefix ? at + 1 : at);
  const jumpsOut = opcode === 0xff && (operand === 0x25 || (hasPrefix && ((operand >> 3) & 7) === 4));
  if (popped.length === 0 && !leaves && !jumpsOut) return undefined;
  const offset = 8 * popped.length + 8;
  return { base: 'sp', offset, savedBp: popped.includes(rbp) ? offset - 8 * popped.indexOf(rbp) : undefined };
}

function functionsAround(memory: number, mapping: Mapping, method?: Range): RuntimeFunction[] {
  if (!mapping.path.endsWith('.dll')) return method ? compiledFunctions(memory, method) : [];
  const functions = functionsOfImage.get(mapping) ?? precompiledFunctions(mapping);
  functionsOfImage.set(mapping, functions);
  return functions;
}

/**
 * From the runtime's own unwind data, which also covers methods without a frame pointer. The precompiled stub of a native
 * call has such data too, though the rundown lists no method for it.
 */
export function managedRule(
  memory: number,
  mapping: Mapping,
  method: Range | undefined,
  address: number,
  wasInterrupted: boolean,
): Rule | undefined {
  const part = rangeAt(functionsAround(memory, mapping, method), address);
  if (!part) return undefined;
  return (wasInterrupted && epilogRule(memory, method ?? part, address)) || prologRule(memory, part, address);
}

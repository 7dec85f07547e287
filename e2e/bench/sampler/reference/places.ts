import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder } from '../../../../server/testing/programs.ts';
import { readAt } from './bytes.ts';
import { managedRule } from './managed-rules.ts';
import type { Mapping } from './mappings.ts';
import type { Method } from './methods.ts';
import { nativeRule } from './native-rules.ts';
import { rangeAt } from './ranges.ts';
import type { Rule } from './rule.ts';

/** What is known of an address in code. */
export interface Place {
  method?: string;
  rule?: Rule | 'outermost' | 'signal';
}

/** Gives nothing for an address outside code, or for a return address that no call precedes. */
export type PlaceFinder = (ip: number, wasInterrupted: boolean) => Place | undefined;

/** The call of rt_sigreturn, to which a signal handler returns. The runtime stops threads for a collection with a signal. */
const signalReturn = Buffer.from('48c7c00f0000000f05', 'hex');

/** A direct call has five bytes, and an indirect one from two to seven. */
function followsCall(memory: number, ip: number): boolean {
  const code = readAt(memory, ip - 7, 7);
  return code[2] === 0xe8 || [0, 1, 3, 4, 5].some((at) => code[at] === 0xff && ((code[at + 1] >> 3) & 7) === 2);
}

/** `memory` is the open memory file of the process. */
export function placeFinder(memory: number, mappings: Mapping[], methods: Method[]): PlaceFinder {
  const vdsoFile = join(tempFolder(), 'vdso.so');
  for (const { path, start, end } of mappings)
    if (path === '[vdso]') writeFileSync(vdsoFile, readAt(memory, start, end - start));

  const find: PlaceFinder = (ip, wasInterrupted) => {
    // A call may be the last instruction of its function.
    const address = wasInterrupted ? ip : ip - 1;
    const mapping = rangeAt(mappings, wasInterrupted ? ip : ip - 7);
    if (mapping && readAt(memory, ip, signalReturn.length).equals(signalReturn)) return { rule: 'signal' };
    if (!mapping || !(wasInterrupted || followsCall(memory, ip))) return undefined;
    const file = mapping.path === '[vdso]' ? vdsoFile : mapping.path;
    const isNative = /^\/(?!memfd:)/.test(file) && !file.endsWith('.dll');
    if (isNative) return { rule: nativeRule(file, address - mapping.base) };
    const method = rangeAt(methods, address);
    return { method: method?.key, rule: managedRule(memory, mapping, method, address, wasInterrupted) };
  };
  const known = new Map<number, Place | undefined>();
  return (ip, wasInterrupted) => {
    const key = wasInterrupted ? -ip : ip;
    if (!known.has(key)) known.set(key, find(ip, wasInterrupted));
    return known.get(key);
  };
}

import { readFileSync } from 'node:fs';
import type { Range } from './ranges.ts';

export interface Mapping extends Range {
  path: string;
  offset: number;
  /** Where the first mapping of its file starts. */
  base: number;
}

/** The parts of a process's memory that hold code. */
export function codeMappings(pid: number): Mapping[] {
  const bases = new Map<string, number>();
  const lines = readFileSync(`/proc/${pid}/maps`, 'utf8').matchAll(/^(\w+)-(\w+) (\S+) (\w+) \S+ \d+ *(.*)$/gm);
  return [...lines].flatMap(([, from, to, rights, position, path]) => {
    const [start, end, offset] = [from, to, position].map((hex) => parseInt(hex, 16));
    const base = bases.get(path) ?? start;
    bases.set(path, base);
    return rights.includes('x') ? [{ start, end, offset, path, base }] : [];
  });
}

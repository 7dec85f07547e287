import { execa } from 'execa';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dotnetTrace } from '../../../server/testing/cases/recorders.ts';

/** Spells a compiler's name as a finding does, so that a lambda or an async method counts for topN too. */
const plainName = (frame: string): string =>
  frame
    .replace(/\(.*/, '')
    .replace(/(`\d+)?\[.*\]|`\d+/g, '')
    .replace(/(?:\+<>c\w*\.|[+.])<+(\w+)>[bg]__.*/, '.$1.lambda')
    .replace(/\+<(\w+)>d(__\d+)?\.MoveNext/, '.$1');

/** A long name goes on in the next lines, which have no rank. */
export function methodsOfTopN(output: string): string[] {
  const frames: string[] = [];
  for (const line of output.split(/\r?\n/)) {
    const ranked = /^\d+\.\s+(.*?)\s+[\d.,]+%\s+[\d.,]+%\s*$/.exec(line);
    if (ranked) frames.push(ranked[1]);
    else if (frames.length) frames[frames.length - 1] += line.trim();
  }
  return frames.map(plainName);
}

/** The first five methods by exclusive time, which is topN's default. Its output is kept beside the recording. */
export async function topFive(trace: string): Promise<string[]> {
  const kept = `${trace}.topN.txt`;
  if (!existsSync(kept)) {
    const [program, ...start] = await dotnetTrace();
    const { stdout } = await execa(program, [...start, 'report', trace, 'topN', '-n', '5', '--verbose']);
    rmSync(`${trace}.etlx`, { force: true });
    if (!methodsOfTopN(stdout).length) throw new Error(`topN listed nothing for ${trace}: ${stdout}`);
    writeFileSync(kept, stdout);
  }
  return methodsOfTopN(readFileSync(kept, 'utf8'));
}

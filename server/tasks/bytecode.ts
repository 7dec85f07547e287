import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { bytecodeFileOf, compileChunk } from '../platform/code-cache.ts';

/** Code that is run from bytecode has only a plain `require`, and no `import()`. */
const needsNodesLoader = /\bimport\(|\brequire\.\w/;

/** Compiles every function of the chunks in `folder`, and keeps the result beside them. */
export function writeBytecode(folder: string): void {
  for (const name of readdirSync(folder).filter((each) => each.endsWith('.js'))) {
    const chunk = join(folder, name);
    if (needsNodesLoader.test(readFileSync(chunk, 'utf8'))) continue;
    setFlagsFromString('--no-lazy');
    const script = compileChunk(chunk);
    // V8 refuses bytecode that was stored under other flags than it is loaded with.
    setFlagsFromString('--lazy');
    mkdirSync(dirname(bytecodeFileOf(chunk)), { recursive: true });
    writeFileSync(bytecodeFileOf(chunk), script.createCachedData());
  }
}

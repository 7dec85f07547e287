import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, dirname, join, sep } from 'node:path';
import { Script } from 'node:vm';

// The build compiles the command ahead of time so that it starts sooner, since Node 20 has no compile cache.

/** Bytecode suits only the Node that made it. Any other finds no file, and compiles as usual. */
export const bytecodeFileOf = (chunk: string): string =>
  join(dirname(chunk), `${process.version}-${process.platform}-${process.arch}`, `${basename(chunk)}.bin`);

export const compileChunk = (chunk: string, cachedData?: Buffer): Script =>
  new Script(`(function (exports, require, module, __filename, __dirname) {${readFileSync(chunk, 'utf8')}\n})`, {
    filename: chunk,
    cachedData,
  });

/** Makes `require` use the bytecode of the chunks below `folder`. */
export function useBytecode(folder: string): void {
  const { extensions } = createRequire(join(folder, 'package.json'));
  const loadAsUsual = extensions['.js'];
  extensions['.js'] = (module, file) => {
    if (!file.startsWith(folder + sep) || !existsSync(bytecodeFileOf(file))) return loadAsUsual(module, file);
    const run = compileChunk(file, readFileSync(bytecodeFileOf(file))).runInThisContext();
    run.call(module.exports, module.exports, module.require.bind(module), module, file, dirname(file));
  };
}

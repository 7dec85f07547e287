import { fileNameOf } from '../../contract/place.ts';
import { parsePerfMapName } from '../../dotnet/perf-map-names.ts';
import { FunctionKind } from '../../model/dataset.ts';
import { parseFunctionName, type FunctionName } from '../text/frame-text.ts';
import { specialFrame } from '../text/stack-builder.ts';

export interface PerfFrame {
  name: FunctionName;
  /** What it tells of its process. The name of a perf map holds the process's id. */
  isDotNet: boolean;
  processId?: string;
  /** It is in the JIT's memory, and has no name. */
  lacksMap: boolean;
}

/** `ADDRESS symbol+0x1f (file)`. */
export function parseFrameLine(text: string): PerfFrame | undefined {
  const line = text.trim().replace(/ \(deleted\)\)$/, ')');
  const fileAt = line.endsWith(')') ? line.lastIndexOf(' (') : -1;
  const symbolAt = line.indexOf(' ');
  if (symbolAt < 1 || (fileAt < 0 && !/^[\da-f]+ /.test(line))) return undefined;
  const symbol = line
    .slice(symbolAt, fileAt < 0 ? undefined : fileAt)
    .trim()
    .replace(/\+0x[\da-f]+$/, '');
  const file = fileAt < 0 ? '' : fileNameOf(line.slice(fileAt + 2, -1));
  const processId = /^(?:perf|jitted)-(\d+)[-.]/.exec(file)?.[1];
  const isJitted = !!processId || file.startsWith('memfd:doublemapper');
  const managed = parsePerfMapName(symbol);
  const isUnknown = symbol === '[unknown]' || symbol === '';
  const facts = {
    processId,
    lacksMap: isJitted && isUnknown,
    isDotNet: !!managed || file === 'libcoreclr.so' || (isJitted && !processId),
  };
  if (managed) return { ...facts, name: { ...managed, kind: FunctionKind.method } };
  if (isJitted && /^(stub<\d+>|stub \w+<|(Generate|Report|Allocate)\w*Stub)/.test(symbol))
    return { ...facts, name: specialFrame('[runtime stub]') };
  const module =
    isJitted || /^(\[unknown\]|inlined|anon)$/.test(file) ? '' : file.replace(/^\[|\]$|(\.ni)?\.dll$/g, '');
  if (isUnknown) return { ...facts, name: module ? specialFrame(`[${module}]`) : parseFunctionName('') };
  return { ...facts, name: { module, name: symbol, signature: '', kind: FunctionKind.method } };
}

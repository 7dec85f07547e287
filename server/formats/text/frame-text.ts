import { stateFrames } from '../../contract/frame-label.ts';
import { FunctionKind, SampleType } from '../../model/dataset.ts';

export interface FunctionName {
  module: string;
  name: string;
  signature: string;
  kind: number;
}

/** What TraceEvent puts around the real frames of a stack. */
export type PseudoFrame =
  | { role: 'process'; program?: string; processId: number; commandLine?: string }
  | { role: 'thread'; id: string; name: string }
  | { role: 'group'; standsAlone: boolean; isMeasured: boolean }
  | { role: 'leaf' | 'state'; sampleType: number };

/** How many labels, such as a container's name, may stand before a process frame. */
export const mostLabels = 8;

const syntheticFrames =
  /^(STARTING TASK( on Thread.*)?|AWAIT_TIME|UNKNOWN_ASYNC|BROKEN|\((Non-)?Activities\)|Thread \(\d+\).*|Activity \S+\(\/.*|\[[^\]]*\])$/s;

/** PerfView's leaves for time off the core, and what it puts above them: the file, the peer, the thread that woke it. */
const offCpuFrames =
  /^((BLOCKED|DISK|NETWORK|READIED)_TIME( \(.*\))?$|HARD_FAULT$|BLOCKED_FOR <= |BLOCKED on CPU |DiskFile: |NETWORK \(probably\) |READIED BY TID\()|\(READIED_BY\)$/;

const plainModule = (module: string): string => module.replace(/(\.(il|ni)){1,4}$/, '');

/** A frame's text without what tools add to it. */
export function plainFrame(text: string): string {
  // Flame graph tools mark a frame's runtime or mode with a suffix, such as `_[net]` or `_[k]`.
  const unmarked = text.replace(/(?<=.)_\[[a-z\d]{1,4}\]$/s, '');
  // PerfView names a group after the method through which it was entered, or, without symbols, only its module.
  const [, module, method] = /^[^!<]+ <<([^!]+)!(.*)>>$/s.exec(unmarked) ?? ([] as (string | undefined)[]);
  if (module !== undefined && module !== '?' && method === '?') return `[${plainModule(module)}]`;
  const entry = module === undefined ? unmarked : `${module}!${method}`;
  // In a dynamic method's signature the runtime gives some types by address, which differs from run to run.
  return entry.replace(/\bpMT: (0x)?[\da-fA-F]+/g, '[type]');
}

export function parseThreadName(text: string): { id: string; name: string } | undefined {
  const match = /^Thread \((\d+)\)(?: CPU=[\d.,]+ms)?(?: (.*))?$/s.exec(text);
  return match ? { id: match[1], name: (match[2] ?? '').replace(/^\((.*)\)$|^"(.*)"$/s, '$1$2') } : undefined;
}

function parseProcess(text: string): PseudoFrame | undefined {
  const match = /^Process(32|64)? (.*?) \((\d+)\)(?: Args:(.*))?$/s.exec(text);
  if (!match || (match[1] === undefined && match[4] === undefined)) return undefined;
  const [, , name, processId, commandArguments = ''] = match;
  const program = /^(Process\(\d+\))?$/.test(name) ? undefined : name.split(/[\\/]/).at(-1);
  const commandLine = commandArguments.trim() && `${program ?? ''} ${commandArguments.trim()}`.trim();
  return { role: 'process', program, processId: Number(processId), commandLine: commandLine || undefined };
}

export function parsePseudoFrame(text: string): PseudoFrame | undefined {
  if (text === 'CPU_TIME') return { role: 'leaf', sampleType: SampleType.managed };
  if (text === 'UNMANAGED_CODE_TIME') return { role: 'leaf', sampleType: SampleType.external };
  if (stateFrames.includes(text))
    return { role: 'state', sampleType: text === stateFrames[0] ? SampleType.offCpu : SampleType.preempted };
  if (offCpuFrames.test(text)) return { role: 'leaf', sampleType: SampleType.offCpu };
  if (/^\((Non-)?Activities\)$/.test(text)) return { role: 'group', standsAlone: true, isMeasured: false };
  if (text === 'Threads' || text.startsWith('Activity ')) {
    return { role: 'group', standsAlone: false, isMeasured: /^Activity WorkloadActual\b/.test(text) };
  }
  const thread = parseThreadName(text);
  return thread ? { role: 'thread', ...thread } : parseProcess(text);
}

/** Splits `module!Namespace.Type.Method(args)`, and leaves other languages' names whole. */
export function parseFunctionName(text: string): FunctionName {
  if (syntheticFrames.test(text)) return { module: '', name: text, signature: '', kind: FunctionKind.special };
  // Not C++'s `operator!=`, Ruby's `Array#map!` or a `!0` among the arguments.
  const prefix = /^[^!(<[:#]+(?<!operator)!(?=[^\s=(])/.exec(text)?.[0] ?? '';
  const method = text.slice(prefix.length);
  if (method === '?' || method === '') {
    return { module: '', name: '[unnamed frame]', signature: '', kind: FunctionKind.unnamed };
  }
  const module = prefix === '?!' ? '' : plainModule(prefix.slice(0, -1));
  const nameLength = lengthBeforeSignature(method, prefix !== '');
  return { module, name: method.slice(0, nameLength), signature: method.slice(nameLength), kind: FunctionKind.method };
}

function lengthBeforeSignature(method: string, hasModule: boolean): number {
  const open = method.indexOf('(');
  if (open < 1 || !method.endsWith(')')) return method.length;
  const name = method.slice(0, open);
  // Not Go's `pkg.(*Type)`, Python's `work (file.py:3)`, C++'s `operator()` or a script's address.
  const isForeign = /([\s.:]|operator)$/.test(name) || /:\/\/|:\d+\)$/.test(method);
  return isForeign || !(hasModule || name.includes('.')) ? method.length : open;
}

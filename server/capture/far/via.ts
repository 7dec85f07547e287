import { DotflameError } from '../../contract/errors.ts';

export const viaKinds = ['via', 'ssh', 'docker', 'pod'] as const;
export type ViaKind = (typeof viaKinds)[number];

/** A way to run a shell elsewhere, with its input and output connected to ours. */
export interface Via {
  kind: ViaKind;
  /** As the user gave it. */
  name: string;
  /** A line is for this machine's shell. */
  command: string | string[];
}

function wordsOf(kind: Exclude<ViaKind, 'via'>, name: string): string[] {
  if (kind === 'ssh') return ['ssh', '-T', '-C', '--', name];
  if (kind === 'docker') return ['docker', 'exec', '-i', name];
  const [, namespace, pod, container] = /^(?:([^/:]+)\/)?([^-/:][^/:]*)(?::([^/:]+))?$/.exec(name) ?? [];
  if (!pod) throw new DotflameError('usage', `${name} names no pod: give --pod [NAMESPACE/]POD[:CONTAINER].`);
  const choices = [namespace && `--namespace=${namespace}`, container && `--container=${container}`];
  return ['kubectl', 'exec', '-i', ...choices.filter(Boolean), pod, '--'];
}

/** The shell reads its commands from its input, since ssh would split arguments again and the others would not. */
export function parseVia(kind: ViaKind, name: string): Via {
  if (!/^\s*[^-\s]/.test(name)) throw new DotflameError('usage', `--${kind} lacks its value: see dotflame ps --help.`);
  return { kind, name, command: kind === 'via' ? `${name} sh` : [...wordsOf(kind, name), 'sh'] };
}

/** To repeat it in a command that is suggested. */
export const flagOf = ({ kind, name }: Via): string =>
  `--${kind} ${/^[\w@./:-]+$/.test(name) ? name : JSON.stringify(name)}`;

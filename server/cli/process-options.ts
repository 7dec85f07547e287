import type { Command } from 'commander';
import { DotflameError } from '../contract/errors.ts';
import { wholeNumber } from './option-values.ts';

export interface ProcessOptions {
  processId?: number;
  name?: string;
}

export const addProcessOptions = (command: Command): Command =>
  command
    .option('-p, --process-id <pid>', 'attach to this process', wholeNumber)
    .option('-n, --name <name>', 'attach to the process of this name');

export function runningTarget({ processId: pid, name }: ProcessOptions): { pid: number } | { name: string } {
  if (pid !== undefined && name === undefined) return { pid };
  if (name !== undefined && pid === undefined) return { name };
  throw new DotflameError('usage', 'Name a running process, with either -p PID or -n NAME: see dotflame ps.');
}

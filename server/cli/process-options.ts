import type { Command } from 'commander';
import { FarMachine } from '../capture/far/far-machine.ts';
import { parseVia, viaKinds, type Via, type ViaKind } from '../capture/far/via.ts';
import type { Place } from '../capture/machine.ts';
import type { Running } from '../capture/recording.ts';
import { DotflameError } from '../contract/errors.ts';
import { repeated, wholeNumber } from './option-values.ts';
import { printable } from './terminal.ts';

export type ViaOptions = Partial<Record<ViaKind, string[]>>;

export interface ProcessOptions extends Place {
  processId?: number;
  name?: string;
}

export const addViaOptions = (command: Command): Command =>
  command
    .option('--ssh <host>', 'reach the program on this host, with your ssh', repeated)
    .option('--docker <container>', 'reach it in this container, with your docker', repeated)
    .option('--pod <pod>', 'reach it in [NAMESPACE/]POD[:CONTAINER], with your kubectl', repeated)
    .option(
      '--via <command>',
      'reach it with any command that runs its arguments elsewhere, such as "ssh web1 sudo"',
      repeated,
    );

export const addProcessOptions = (command: Command): Command =>
  addViaOptions(
    command
      .option('-p, --process-id <pid>', 'attach to this process', wholeNumber)
      .option('-n, --name <name>', 'attach to the process of this name, or in the container of this name'),
  );

const viasOf = (options: ViaOptions): Via[] =>
  viaKinds.flatMap((kind) => (options[kind] ?? []).map((name) => parseVia(kind, name)));

export const farMachinesOf = (options: ViaOptions): FarMachine[] =>
  viasOf(options).map((via) => new FarMachine(via, (status) => console.error(printable(status))));

/** Gives an action's options the machine that they name, and leaves that machine when the action has ended. */
export const onItsMachine =
  <Arguments extends unknown[]>(action: (...given: Arguments) => Promise<void>) =>
  async (...given: [...Arguments, Command]): Promise<void> => {
    const options = given.at(-2) as ViaOptions & Place;
    const [machine, second] = farMachinesOf(options);
    if (second)
      throw new DotflameError('usage', 'A program runs in one place: give one of --ssh, --docker, --pod and --via.');
    if (machine) options.machine = machine;
    try {
      await action(...(given.slice(0, -1) as Arguments));
    } finally {
      await machine?.close();
    }
  };

export function runningTarget({ processId: pid, name, machine }: ProcessOptions): Running {
  if (pid !== undefined && name === undefined) return { pid, machine };
  if (name !== undefined && pid === undefined) return { name, machine };
  throw new DotflameError('usage', 'Name a running process, with either -p PID or -n NAME: see dotflame ps.');
}

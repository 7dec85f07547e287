import type { Dataset, Process } from '../../model/dataset.ts';
import { checkLimit, limits } from '../../model/limits.ts';
import type { SampleLine } from './sample-line.ts';

export interface PerfThread {
  index: number;
  id: string;
  command: string;
  processId?: string;
  isDotNet: boolean;
}

/** By default perf script leaves out process ids, so a thread's process may be known only from its frames, or not at all. */
export class PerfThreads {
  private readonly threads = new Map<string, PerfThread>();

  find({ processId, threadId: id, command }: SampleLine): PerfThread {
    const key = `${processId}/${id}`;
    const thread = this.threads.get(key) ?? { index: this.threads.size, id, command, processId, isDotNet: false };
    if (thread.index === this.threads.size) checkLimit(this.threads.set(key, thread).size, limits.threads);
    // A thread is named after it has started.
    thread.command = command;
    return thread;
  }

  describe(): Pick<Dataset, 'threads' | 'processes'> & { program?: string; processId?: number } {
    const all = [...this.threads.values()];
    const known = [...new Set(all.flatMap(({ isDotNet, processId }) => (isDotNet && processId) || []))];
    const firstOfCommand = new Map(all.toReversed().map(({ command, id }) => [command, id]));
    const firstDotNet = all.find(({ isDotNet }) => isDotNet)?.id;
    const ownerOf = ({ processId, isDotNet, command }: PerfThread): string =>
      processId ?? (isDotNet && known.length < 2 ? (known.at(0) ?? firstDotNet) : firstOfCommand.get(command)) ?? '';
    const processes = new Map<string, Process>();
    for (const thread of all) {
      const id = ownerOf(thread);
      const before = processes.get(id);
      const name = !before || thread.id === id || before.name.startsWith('.NET ') ? thread.command : before.name;
      processes.set(id, {
        id,
        name,
        isDotNet: thread.isDotNet || !!before?.isDotNet,
        description: { program: name },
        warnings: [],
      });
      checkLimit(processes.size, limits.processes);
    }
    const threads = all.map((thread) => {
      const { id, name } = processes.get(ownerOf(thread)) as Process;
      const role = thread.id === id ? ('main' as const) : undefined;
      return processes.size > 1
        ? { id: `${id}/${thread.id}`, name: `${name} (${id})`, systemName: thread.command, role }
        : { id: thread.id, name: '', systemName: thread.command, role };
    });
    const [only] = processes.values();
    return processes.size === 1
      ? { threads, program: only.name, processId: Number(only.id) }
      : { threads, processes: [...processes.values()] };
  }
}

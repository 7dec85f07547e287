import { CounterHistory, historyLimits } from '../../capture/counter-history.ts';
import type { Machine } from '../../capture/machine.ts';
import type { DotnetProcess } from '../../capture/processes.ts';
import { CounterWatch } from '../../capture/watch.ts';
import { DotflameError, toDotflameError } from '../../contract/errors.ts';
import type { Live } from '../../contract/schemas/counters.ts';

const mostWatched = 4;
/** A page in a background tab asks every 5 s. */
const unwatchedMs = 15_000;

/** One process's counters, for as long as a page keeps asking for them. */
class LiveView {
  private readonly history = new CounterHistory();
  private readonly notes = new Set<string>();
  private readonly watch: CounterWatch;
  private readonly idle: NodeJS.Timeout;
  private readonly startedAtMs = Date.now();
  private readonly done: Promise<unknown>;
  private heardAtMs?: number;
  private problem?: Live['problem'];
  hasEnded = false;

  constructor(
    private readonly process: DotnetProcess,
    machine: Machine | undefined,
    onUnwatched: () => void,
  ) {
    this.watch = new CounterWatch({
      pid: process.pid,
      machine,
      onNote: (note) => this.notes.add(note),
      onReading: (reading) => {
        this.heardAtMs = Date.now();
        if (!this.history.add(reading)) this.notes.add(`Only ${historyLimits.series} counters are kept.`);
      },
    });
    this.done = this.watch.done
      .catch((error: unknown) => (this.problem = toDotflameError(error).toJSON()))
      .finally(() => (this.hasEnded = true));
    this.idle = setTimeout(onUnwatched, unwatchedMs);
  }

  async close(): Promise<void> {
    clearTimeout(this.idle);
    this.watch.stop();
    await this.done;
  }

  read(withCounters: boolean): Live {
    this.idle.refresh();
    const { intervalMs } = this.watch;
    const isSilent = Date.now() - (this.heardAtMs ?? this.startedAtMs) > 7000 + 2 * intervalMs;
    const state = this.hasEnded ? 'ended' : isSilent ? 'silent' : this.heardAtMs ? 'watching' : 'starting';
    const { symptoms, ...shown } = this.history.summarize(intervalMs, withCounters);
    const { pid, name, isWebServer } = this.process;
    const { problem, notes } = this;
    return {
      pid,
      name,
      isWebServer,
      state,
      problem,
      notes: [...notes],
      ...shown,
      symptoms: state === 'watching' ? symptoms : [],
    };
  }
}

/** The processes that pages are watching. */
export class LiveViews {
  private readonly views = new Map<string, LiveView>();
  private isClosed = false;

  has(key: string): boolean {
    return this.views.has(key);
  }

  open(key: string, process: DotnetProcess, machine?: Machine): void {
    if (this.isClosed) throw new DotflameError('cancelled', 'dotflame is shutting down: start it again.');
    if (this.has(key)) return;
    if ([...this.views.values()].filter(({ hasEnded }) => !hasEnded).length >= mostWatched)
      throw new DotflameError(
        'usage',
        `${mostWatched} processes are being watched: close one of their pages, and this one starts within ${unwatchedMs / 1000} s.`,
      );
    const view = new LiveView(process, machine, () => {
      this.views.delete(key);
      void view.close();
    });
    this.views.set(key, view);
  }

  read(key: string, withCounters: boolean): Live {
    return (this.views.get(key) as LiveView).read(withCounters);
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await Promise.all([...this.views.values()].map((view) => view.close()));
  }
}

import { DotflameError } from '../contract/errors.ts';
import type { Counter } from '../contract/schemas/counters.ts';
import { isProgramsCounter } from '../contract/series.ts';
import { vitalProviders } from '../dotnet/vitals.ts';
import { lightFootprint } from '../platform/dotnet.ts';
import {
  counterProviders,
  manyHistograms,
  meterProvider,
  noteSlowCounters,
  usualSettings,
  vitalGroups,
  type CounterGroup,
  type MeterSettings,
} from './counter-list.ts';
import { FarMachine } from './far/far-machine.ts';
import { onMessages, thisMachine, type Place } from './machine.ts';
import { findOtherTools, noOtherTools, type OtherTools } from './other-tools.ts';
import { isRunning } from './processes.ts';
import { spellForHelper } from './provider-syntax.ts';

/** The time is in milliseconds since 1970. */
export interface Reading extends Counter {
  timeMs: number;
  value: number;
}

export interface WatchOptions extends Place {
  pid: number;
  /** Without them, it watches the resident size, the runtime, ASP.NET Core and every meter that is not Microsoft's. */
  groups?: CounterGroup[];
  intervalSeconds?: number;
  /** Asks for its interval even where that changes another tool's. */
  takesOver?: boolean;
  /** As found before dotflame's own recording began, which could else be taken for another tool. */
  others?: OtherTools;
  onReading(reading: Reading): void;
  /** For a value that is no reading, since it is `NaN` or `infinite`. */
  onNotFinite?(counter: Counter, value: string): void;
  /** Each note comes once. */
  onNote(note: string): void;
}

type MeterEvent = Record<string, string>;

interface WatcherMessage {
  started?: boolean;
  ended?: boolean;
  reading?: Reading & { isMeter: boolean };
  notFinite?: Counter & { value: string };
  meterEvent?: MeterEvent;
  error?: { message: string };
}

const mostMeters = 200;
/** A program publishes its meters in a burst, and one new session takes them all in. */
const restartDelayMs = 300;
/** Long enough for a tool that was refused the meters to try again. */
const givingWayMs = 60_000;

/** Follows a process's counters through the helper's `watch`, which ends with this process, since its stdin then closes. */
export class CounterWatch {
  /** Settles when the helper has gone, and tells whether that is because the process ended. */
  readonly done: Promise<{ hasEnded: boolean }>;
  private settings: MeterSettings;
  private readonly groups: CounterGroup[];
  private others = noOtherTools;
  private clientId?: string;
  private expectsRefusal = false;
  private givingWay?: NodeJS.Timeout;
  private readonly input: NodeJS.WritableStream;
  private readonly reportingMeters = new Set<string>();
  private readonly notes = new Set<string>();
  /** When the last reading came, of an EventCounter and of a meter. */
  private readonly heardAtMs = new Map<boolean, number>();
  private followsOtherTool = false;
  private expectsMetersUntilMs = 0;
  private hasStarted = false;
  private hasEnded = false;
  private failure?: DotflameError;
  private restart?: NodeJS.Timeout;

  constructor(private readonly options: WatchOptions) {
    this.groups = [...(options.groups ?? vitalGroups)];
    this.settings = { ...usualSettings, intervalSeconds: options.intervalSeconds ?? usualSettings.intervalSeconds };
    const { pid, machine = thisMachine } = options;
    const { input, output, ended } = machine.start(['watch', String(pid), ...(options.groups ? [] : ['memory'])], {
      // It allocates so little that its garbage would pile up for an hour before the first collection.
      env: { ...lightFootprint, DOTNET_GCgen0size: '400000' },
    });
    this.input = input;
    onMessages<WatcherMessage>(output, (message) => this.take(message));
    const watchdog = setInterval(() => this.restartIfSilent(), 1000);
    this.done = ended
      .finally(() => [watchdog, this.restart, this.givingWay].forEach(clearTimeout))
      .then(async ({ exitCode }) => {
        // A new session fails too if the process has ended since the last.
        if (this.failure && this.hasStarted && !(await isRunning(pid, options))) return { hasEnded: true };
        if (this.failure) throw this.failure;
        if (exitCode === 0) return { hasEnded: this.hasEnded };
        throw new DotflameError('unreadable', 'The watcher ended early: try again.');
      });
    void this.begin();
  }

  /** Between two readings of the runtime's vitals. */
  get intervalMs(): number {
    const slowed = this.hasMeter(vitalProviders.runtime) ? 0 : this.slowedSeconds(vitalProviders.runtime);
    return 1000 * Math.max(this.settings.intervalSeconds, slowed);
  }

  stop(): void {
    this.input.end();
  }

  /** Whether the program has this meter, and reports it. */
  hasMeter(name: string): boolean {
    return this.reportingMeters.has(name);
  }

  private async begin(): Promise<void> {
    const { pid, takesOver, others } = this.options;
    const known = this.hasStarted ? undefined : others;
    if (!takesOver)
      this.others =
        known ?? (await findOtherTools(pid, this.options, Number(!this.hasStarted)).catch(() => noOtherTools));
    const note = noteSlowCounters(this.settings.intervalSeconds, this.others);
    if (note) this.note(note);
    if (this.others.meters) this.adopt(this.others.meters);
    this.givingWay = undefined;
    this.startSession();
  }

  private slowedSeconds(provider: string): number {
    const seconds = this.others.counterSeconds[provider.toLowerCase()] ?? 0;
    return seconds > this.settings.intervalSeconds ? seconds : 0;
  }

  private startSession(): void {
    this.restart = undefined;
    const providers = counterProviders(this.groups, this.settings, this.others, !this.options.groups).filter(
      ({ name }) => !this.givingWay || name !== meterProvider,
    );
    this.clientId = providers.at(-1)?.arguments?.ClientId;
    this.expectsRefusal = true;
    if (this.input.writable) this.input.write(`${JSON.stringify(spellForHelper(providers))}\n`);
  }

  private restartSoon(): void {
    this.restart ??= setTimeout(() => this.startSession(), restartDelayMs);
  }

  /** When another tool's session ends, the runtime may stop the counters for everybody. */
  private restartIfSilent(): void {
    for (const [kind, heardAtMs] of this.heardAtMs) {
      const seconds = Math.max(
        this.settings.intervalSeconds,
        ...this.groups.map(({ provider }) => this.slowedSeconds(provider)),
      );
      if (performance.now() - heardAtMs < 2000 * (seconds + 1)) continue;
      this.heardAtMs.delete(kind);
      this.restartSoon();
    }
  }

  private take({ started, ended, reading, notFinite, meterEvent, error }: WatcherMessage): void {
    this.hasStarted ||= !!started;
    if (meterEvent) this.takeMeterEvent(meterEvent);
    if (reading) this.takeReading(reading);
    if (notFinite && this.groupOf(notFinite)) this.options.onNotFinite?.(notFinite, notFinite.value);
    if (!ended && !error) return;
    this.hasEnded = !!ended;
    if (error) this.failure = new DotflameError('unreadable', error.message);
    this.stop();
  }

  /** A session also gets what other tools have asked for. */
  private groupOf(counter: Counter): CounterGroup | undefined {
    const group = this.groups.find(({ provider }) => provider.toLowerCase() === counter.provider.toLowerCase());
    return !group?.names.length || group.names.includes(counter.name) ? group : undefined;
  }

  private takeReading({ isMeter, ...reading }: Reading & { isMeter: boolean }): void {
    const { machine } = this.options;
    if (machine instanceof FarMachine) reading.timeMs -= machine.aheadMs;
    if (!isProgramsCounter(reading)) return this.options.onReading(reading);
    this.heardAtMs.set(isMeter, performance.now());
    const group = this.groupOf(reading);
    if (!group) return;
    if (isMeter && group.meter !== 'never') this.reportingMeters.add(group.provider);
    const hasMeter = this.reportingMeters.has(group.provider) || performance.now() < this.expectsMetersUntilMs;
    const prefersMeter = hasMeter && (group.meter === 'preferred' || this.slowedSeconds(group.provider) > 0);
    if (isMeter ? group.meter !== 'never' : !prefersMeter) this.options.onReading(reading);
  }

  private takeMeterEvent(fields: MeterEvent): void {
    const { event, meterName } = fields;
    const listed = this.groups.find(({ provider }) => provider === meterName);
    if (event === 'BeginInstrumentReporting' && listed && listed.meter !== 'never') this.reportingMeters.add(meterName);
    else if (event === 'InstrumentPublished' && !listed) this.addMeter(meterName);
    else if (event === 'MultipleSessionsConfiguredIncorrectlyError') this.followOtherTool(fields);
    else if (event === 'MultipleSessionsNotSupportedError') this.listenToOtherTool(fields);
    else if (event === 'HistogramLimitReached' || event === 'TimeSeriesLimitReached') this.raiseLimit(event);
    else if (event === 'ObservableInstrumentCallbackError')
      this.note("The callback of one of the program's instruments throws, so some values may be missing.");
  }

  private addMeter(provider: string): void {
    if (this.options.groups || /^(System|Microsoft|Private|Experimental\.System)\.|[,;"\\]/.test(provider)) return;
    if (this.groups.length >= mostMeters) return this.note(`Only the first ${mostMeters} meters are watched.`);
    this.groups.push({ provider, names: [], meter: 'preferred' });
    this.restartSoon();
  }

  private followOtherTool(fields: MeterEvent): void {
    if (fields.clientId !== this.clientId) return this.followsOtherTool ? undefined : this.giveWay();
    this.adopt({
      intervalSeconds: Number(fields.expectedRefreshInterval.replace(',', '.')),
      mostHistograms: Number(fields.expectedMaxHistograms),
      mostSeries: Number(fields.expectedMaxTimeSeries),
    });
    this.restartSoon();
  }

  private adopt(theirs: MeterSettings): void {
    if (theirs.intervalSeconds !== this.settings.intervalSeconds)
      this.note(`Another tool reads the meters every ${theirs.intervalSeconds} s, so dotflame does too.`);
    this.settings = theirs;
    this.followsOtherTool = true;
  }

  /** Its readings reach this session too, but nothing says beforehand which meters they are of. */
  private listenToOtherTool({ runningSessionId }: MeterEvent): void {
    if (runningSessionId === 'SHARED' || !this.expectsRefusal) return this.giveWay();
    this.expectsRefusal = false;
    this.expectsMetersUntilMs = performance.now() + 2500 * this.settings.intervalSeconds;
    this.note('Another tool has the meters to itself, so only those that it asked for are shown, until it stops.');
  }

  /** The runtime has refused the meters to a tool that came later. */
  private giveWay(): void {
    if (this.givingWay) return;
    this.givingWay = setTimeout(() => void this.begin(), givingWayMs);
    this.reportingMeters.clear();
    this.heardAtMs.delete(true);
    this.note('Another tool asked for the meters, so dotflame leaves them to it for a minute.');
    this.startSession();
  }

  private raiseLimit(event: string): void {
    if (this.restart) return;
    const isOfHistograms = event === 'HistogramLimitReached';
    if (isOfHistograms && !this.followsOtherTool && this.settings.mostHistograms < manyHistograms) {
      this.settings = { ...this.settings, mostHistograms: manyHistograms };
      return this.restartSoon();
    }
    const limit = isOfHistograms ? `${this.settings.mostHistograms} histograms` : `${this.settings.mostSeries} series`;
    this.note(
      `The program has more than the ${limit} that ${this.followsOtherTool ? 'the other tool that reads its meters allows' : 'are read'}, so some are missing, and request rate and latency may be too low.`,
    );
  }

  private note(note: string): void {
    if (!this.notes.has(note)) this.options.onNote(note);
    this.notes.add(note);
  }
}

import { InvalidArgumentError, type Command } from 'commander';
import { CounterHistory } from '../capture/counter-history.ts';
import { parseCounterList } from '../capture/counter-list.ts';
import { FarMachine } from '../capture/far/far-machine.ts';
import { flagOf } from '../capture/far/via.ts';
import { findOwnProcess } from '../capture/processes.ts';
import { sleepUntil } from '../capture/repeat.ts';
import { CounterWatch, type Reading } from '../capture/watch.ts';
import { explainMemory, listMemoryParts, runningLabel, type MemoryLedger } from '../contract/memory.ts';
import type { Symptom } from '../contract/schemas/counters.ts';
import { counterLabel, formatAmount, isProgramsCounter, keyOfCounter } from '../contract/series.ts';
import { stoppingOnSignals } from './interrupts.ts';
import { addProcessOptions, onItsMachine, runningTarget, type ProcessOptions } from './process-options.ts';
import { durationMs } from './record-duration.ts';
import { alignColumns, printable } from './terminal.ts';

interface MonitorOptions extends ProcessOptions {
  counters?: string;
  refreshInterval: number;
  duration?: number;
  json?: boolean;
  takeOver?: boolean;
}

/** What is shown for one interval. */
interface Frame {
  pid: number;
  /** The flags that name the process. */
  flags: string;
  vitals: ReturnType<CounterHistory['latestVitals']>;
  memory?: MemoryLedger;
  symptoms: Symptom[];
  readings: Reading[];
}

const nextCommands: Partial<Record<Symptom['next'], string>> = {
  stacks: 'stacks',
  heap: 'record --heap',
  requests: 'record --requests --duration 10s',
  allocations: 'record --allocations --duration 10s',
};
const nextCommand = ({ next }: Symptom, flags: string): string =>
  `dotflame ${nextCommands[next] ?? 'record --duration 10s'} ${flags}`;

const silenceMs = 5000;

const isMicrosofts = (provider: string): boolean => /^(System|Microsoft)\./.test(provider);

function wholeSeconds(text: string): number {
  if (!/^[1-9]\d{0,3}$/.test(text)) throw new InvalidArgumentError('Use a whole number of seconds, from 1 to 9999');
  return Number(text);
}

function asJson({ pid, flags, vitals, memory, symptoms, readings }: Frame): string {
  return JSON.stringify({
    time: new Date().toISOString(),
    pid,
    vitals: Object.fromEntries(vitals.map(([name, { values }]) => [name, values[0]])),
    memory,
    symptoms: symptoms.map((symptom) => ({ ...symptom, command: nextCommand(symptom, flags) })),
    counters: readings.map(({ timeMs, ...reading }) => ({ time: new Date(timeMs).toISOString(), ...reading })),
  });
}

function memoryLines(memory: MemoryLedger): string[] {
  return [`Resident: ${listMemoryParts(memory, runningLabel)}.`, explainMemory(memory)];
}

function asText({ pid, flags, vitals, memory, symptoms, readings }: Frame, isListed: boolean): string {
  // Without a list, the vitals stand for the runtime's own counters.
  const shown = readings.filter(({ provider }) => isListed || !isMicrosofts(provider));
  const rows = [
    ...(isListed ? [] : vitals).map(([, series]) => [formatAmount(series.values[0], series), series.name]),
    ...[...new Map(shown.map((reading) => [keyOfCounter(reading), reading])).values()]
      .map((reading) => [formatAmount(reading.value, reading), `${reading.provider}: ${counterLabel(reading)}`])
      .sort((a, b) => a[1].localeCompare(b[1])),
  ];
  return [
    `Process ${pid} at ${new Date().toLocaleTimeString()}`,
    ...symptoms.map((symptom) => `! ${symptom.title}. Next: ${nextCommand(symptom, flags)}`),
    ...(isListed || symptoms.length ? [] : [`No symptom in the counters. If it hangs: dotflame stacks ${flags}`]),
    rows.length ? alignColumns(rows.map(([value, name]) => [value.padStart(14), name])) : '',
    ...(memory && !isListed ? memoryLines(memory) : []),
    '',
  ].join('\n');
}

async function monitor(options: MonitorOptions): Promise<void> {
  const groups = options.counters === undefined ? undefined : parseCounterList(options.counters);
  const pid = await findOwnProcess(runningTarget(options));
  const { machine } = options;
  const flags = `${machine instanceof FarMachine ? `${flagOf(machine.via)} ` : ''}-p ${pid}`;
  const redraws = process.stdout.isTTY && !options.json;
  const history = new CounterHistory();
  const notes: string[] = [];
  const answered = new Set<string>();
  const notFinite = new Set<string>();
  let hasReading = false;
  const unchecked = [...(groups ?? [])];
  let readings: Reading[] = [];
  function note(text: string): void {
    notes.push(`note: ${printable(text)}`);
    console.error(notes.at(-1));
  }
  const watch = new CounterWatch({
    pid,
    machine,
    groups,
    intervalSeconds: options.refreshInterval,
    takesOver: options.takeOver,
    onNote: note,
    onNotFinite({ provider, name }, value) {
      // The runtime's own ratios start as 0/0 too, which is news only to one who asked for them.
      if (!groups && isMicrosofts(provider)) return;
      const counter = `${provider}: ${name}`;
      if (!notFinite.has(counter))
        note(`${counter} is ${value}, as after a division by zero, so it is shown only while it is a finite number.`);
      notFinite.add(counter);
      answered.add(provider.toLowerCase());
    },
    onReading(reading) {
      // A moment after the readings, so that each frame has one collection.
      if (!hasReading) timers.push(setTimeout(startPrinting, 600));
      hasReading = true;
      answered.add(reading.provider.toLowerCase());
      history.add(reading);
      if (isProgramsCounter(reading)) readings.push(reading);
    },
  });
  function print(): void {
    if (!readings.length) return;
    const { intervalMs } = watch;
    const { symptoms, memory } = history.summarize(intervalMs, false);
    const frame = { pid, flags, vitals: history.latestVitals(intervalMs), memory: memory?.last, symptoms, readings };
    readings = [];
    if (redraws) console.clear();
    console.log(options.json ? asJson(frame) : asText(frame, !!groups));
    if (redraws && notes.length) console.error(notes.join('\n'));
  }
  function startPrinting(): void {
    print();
    timers.push(setInterval(print, options.refreshInterval * 1000));
  }
  function noteSilence(): void {
    for (const { provider, names, meter } of unchecked.splice(0)) {
      if (answered.has(provider.toLowerCase())) continue;
      const hint =
        names.length && meter !== 'never'
          ? `; where it is a meter too, its EventCounters need EventCounters\\${provider}`
          : '';
      note(`${provider} has reported nothing so far: check the names, which are case-sensitive${hint}.`);
    }
  }
  const finished = new AbortController();
  const timers = [setTimeout(noteSilence, silenceMs + options.refreshInterval * 2000)];
  try {
    const { hasEnded } = await stoppingOnSignals((signal) => {
      signal.addEventListener('abort', () => watch.stop());
      if (options.duration)
        void sleepUntil(performance.now() + options.duration, finished.signal).then(() => watch.stop());
      return watch.done;
    });
    print();
    if (hasEnded) note(`Process ${pid} has ended.`);
    else if (!answered.size)
      note('No reading came in that time: watch for longer, or see dotflame stacks if it hangs.');
    else noteSilence();
  } finally {
    finished.abort();
    timers.forEach(clearTimeout);
  }
}

export function addMonitorCommand(program: Command): void {
  const command = program
    .command('monitor')
    .description("watch a running .NET process's counters, and name the symptom")
    .usage('[options] (-p PID | -n NAME)');
  addProcessOptions(command)
    .option('--counters <list>', 'as for dotnet-counters, such as System.Runtime,Shop[orders]')
    .option('--refresh-interval <seconds>', 'between readings', wholeSeconds, 1)
    .option('--duration <time>', 'stop after this long, such as 30s or 00:00:30', durationMs)
    .option('--take-over', "use this interval even where that changes another monitoring tool's")
    .option('--json', 'print a line of JSON for each interval')
    .action(onItsMachine(monitor));
}

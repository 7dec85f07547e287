import {
  formatBytes,
  formatCount,
  formatMs,
  formatShare,
  formatValue,
  plural,
  shareOf,
  type Unit,
} from '../contract/format.ts';
import { mechanisms } from '../contract/mechanisms.ts';
import { explainMemory, memoryParts, residentBytes, runningLabel } from '../contract/memory.ts';
import { typeCells, typeHeader } from '../contract/heap-cells.ts';
import { code, findingLines, placeNote, prose, table } from '../contract/markdown.ts';
import {
  callCells,
  callHeader,
  describeCallParts,
  inBrackets,
  remarksOn,
  streamHeader,
  describeUnattributed,
  routeCells,
  routeHeader,
} from '../contract/route-cells.ts';
import type { MethodAmounts } from '../contract/schemas/basics.ts';
import type { Report } from '../contract/schemas/report.ts';
import { formatStates, howToFindOut, totalOfStates, whatUnknownMeans } from '../contract/states.ts';

const section = (title: string, ...blocks: (string | false | undefined)[]): string[] =>
  blocks.some(Boolean) ? [`## ${title}`, ...blocks.filter((block): block is string => !!block)] : [];

function amountTable(header: [string, string], amounts: MethodAmounts | undefined, unit: Unit): string | undefined {
  if (!amounts?.rows.length) return undefined;
  const cells = amounts.rows.map(({ method, value }) => [
    code(method.displayName) + placeNote(method) + (method.isUnknown ? ' (unknown)' : ''),
    formatValue(value, unit),
    formatShare(shareOf(value, amounts.total)),
  ]);
  return table([...header, `Share of ${formatValue(amounts.total, unit)}`], cells);
}

function processorLine({ cpuMs, profilerMs, runQueueMs, throttledMs }: NonNullable<Report['processor']>): string {
  const waits = [
    runQueueMs && `Its threads waited ${formatMs(runQueueMs)} for a core.`,
    throttledMs && `It was throttled for ${formatMs(throttledMs)}.`,
  ];
  return [
    `The process used ${formatMs(cpuMs)} of processor time, of which the profiler took ${formatMs(profilerMs)}.`,
    ...waits,
  ]
    .filter(Boolean)
    .join(' ');
}

function gcLine({ count, generations, pauseTotalMs, pauseMaxMs, pauseShare }: NonNullable<Report['gc']>): string {
  const counts = generations.map((each) => `${formatCount(each.count)} of ${each.name.toLowerCase()}`).join(', ');
  return `${plural(count, 'collection')} (${counts}) paused the program for ${formatMs(pauseTotalMs)}, ${formatShare(pauseShare)} of the run. The longest pause was ${formatMs(pauseMaxMs)}.`;
}

function hotPathLines({ hotPaths }: Report): string {
  const line = ({ share, skipped, frames }: Report['hotPaths'][number], index: number): string =>
    `${index + 1}. ${formatShare(share)}: ${[...(skipped ? [`(${plural(skipped, 'frame')})`] : []), ...frames.map(code)].join(' → ')}`;
  return hotPaths.map(line).join('\n');
}

function requestBlocks({ requests }: Report, hasFilters: boolean): (string | false)[] {
  if (!requests) return [];
  const { routes, routeCount, missing, unattributed } = requests;
  const calls = routes.flatMap(({ name, calls }) =>
    calls.map((call) => [
      `${code(name)} calls ${code(call.name)}${call.method ? ` from ${code(call.method.label)}` : ''}${inBrackets(describeCallParts(call, call.total))}`,
      ...callCells(call),
    ]),
  );
  const [plain, streams] = [false, true].map((areStreams) =>
    routes.filter(({ isStream }) => isStream === areStreams).map((route) => [code(route.name), ...routeCells(route)]),
  );
  return [
    hasFilters && 'Of the filters, only a time range and a route apply.',
    plain.length > 0 && table(['Route', ...routeHeader], plain),
    streams.length > 0 && table(['Stream', ...streamHeader], streams),
    ...routes.flatMap((route) => remarksOn(route).map((remark) => `${code(route.name)}: ${remark}.`)),
    routeCount > routes.length && `Not shown: ${plural(routeCount - routes.length, 'route')} with less time in total.`,
    calls.length > 0 && table(['Call', ...callHeader], calls),
    !!unattributed && describeUnattributed(unattributed),
    ...missing.map(({ message }) => prose(message)),
  ];
}

function hotspotBlocks(report: Report): string[] {
  const { measure, unit } = report;
  const rowLabel = report.group[0].toUpperCase() + report.group.slice(1);
  return [
    ...section(`${measure} in the ${report.group} itself`, amountTable([rowLabel, 'Own'], report.exclusive, unit)),
    ...section(`${measure} with all that it calls`, amountTable([rowLabel, 'Total'], report.inclusive, unit)),
    ...section(
      `${measure} in your code, with the framework code that it calls`,
      amountTable(['Method', 'Own'], report.ownCode, unit),
    ),
  ];
}

const heapBlocks = ({ heap }: Report): string[] =>
  heap
    ? section(
        'The whole heap, by own bytes',
        `${formatBytes(heap.bytes)} in ${plural(heap.objects, 'object')}. No root reaches ${formatBytes(heap.unreachableBytes)}.`,
        table(
          ['Type', ...typeHeader(false)],
          heap.types.map((type) => [code(type.displayName), ...typeCells(type)]),
        ),
      )
    : [];

const heldBlocks = ({ measure, unit, inclusive, ownCode }: Report): string[] => [
  ...section(`${measure}, with all that a type holds`, amountTable(['Type', 'Total'], inclusive, unit)),
  ...section('Your types, with the framework objects that they hold', amountTable(['Type', 'Bytes'], ownCode, unit)),
];

function diagnosisBlocks(
  { findings, ledger: { total, unit, label, parts, unmeasured } }: Report,
  hasFilters: boolean,
): string[] {
  const shown = parts.filter(({ amount }) => amount >= total / 100);
  const rest = total - shown.reduce((sum, { amount }) => sum + amount, 0);
  const amounts = (amount: number): string[] => [formatValue(amount, unit), formatShare(amount / total)];
  const rows = shown.map(({ mechanism, owner, amount }) => [
    mechanisms[mechanism].label + (owner ? `: ${code(owner)}` : ''),
    ...amounts(amount),
  ]);
  return [
    ...section('Findings', findingLines(findings)),
    ...section(
      'Where it went',
      hasFilters && 'This and the findings are about the whole snapshot, whatever the filters.',
      total > 0 &&
        table(
          [`Of ${formatValue(total, unit)} ${label}`, 'Amount', 'Share'],
          shown.length < parts.length ? [...rows, ['smaller parts', ...amounts(rest)]] : rows,
        ),
      ...unmeasured.map(({ text }) => prose(text)),
    ),
  ];
}

function memoryBlocks(memory: Report['memory'], remark = ''): string[] {
  if (!memory) return [];
  const total = residentBytes(memory);
  const rows = memoryParts
    .filter((part) => memory[part] > 0)
    .map((part) => [runningLabel(part), formatBytes(memory[part]), formatShare(memory[part] / total)]);
  const header = [`Of ${formatBytes(total)} resident`, 'Amount', 'Share'];
  return section('Memory at the end', table(header, rows), explainMemory(memory) + remark);
}

const counterBlocks = (
  { snapshot, recording, warnings, memory, vitals = [] }: Report,
  diagnosis: string[],
): string[] => [
  `# Counters of ${code(snapshot)}`,
  prose(recording.join(' · ')),
  ...warnings.map(prose),
  ...diagnosis,
  '## Vitals',
  vitals.length
    ? table(
        ['Measure', 'Median', 'Highest'],
        vitals.map(({ name, median, highest }) => [name, median, highest]),
      )
    : "It has none of the runtime's counters. The page charts all that it has.",
  ...memoryBlocks(memory),
];

export function writeReport(report: Report): string {
  if (report.vitals) return `${counterBlocks(report, diagnosisBlocks(report, false)).join('\n\n')}\n`;
  const { measure, unit, timeUnit, states, blocked, unknown, allocations, exceptions } = report;
  const filters = [...report.filters, ...(report.drillDown ? [report.drillDown] : [])].map(code).join(', ');
  const beforeDrillDown = (part: unknown): string | false => !!part && !!report.drillDown && 'Without the drill-down.';
  const ofProcess = filters && ' This is of the whole process: of the filters, only a time range applies.';
  const blocks = [
    `# Profile of ${code(report.snapshot)}`,
    prose(report.recording.join(' · ')),
    states &&
      `Of ${formatValue(totalOfStates(states), timeUnit)} of thread time${report.drillDown ? ', without the drill-down' : ''}: ${formatStates(states)}.`,
    report.processor && processorLine(report.processor) + ofProcess,
    `${measure}: ${formatValue(report.total, unit)}${filters && `, with the filters ${filters}`}.`,
    ...section('Warnings', report.warnings.map((text) => `- ${prose(text)}`).join('\n')),
    ...diagnosisBlocks(report, !!filters),
    ...section('Requests', ...requestBlocks(report, !!filters)),
    ...heapBlocks(report),
    ...(report.measuresHeap ? heldBlocks(report) : hotspotBlocks(report)),
    ...section(`Hot paths, as shares of ${formatValue(report.total, unit)}`, hotPathLines(report)),
    ...section(
      'Awaiting',
      beforeDrillDown(report.awaiting),
      amountTable(['Method', 'Awaiting'], report.awaiting, timeUnit),
    ),
    ...section('Blocked time', beforeDrillDown(blocked), amountTable(['Method', 'Blocked'], blocked, timeUnit)),
    ...section(
      'Unknown time',
      beforeDrillDown(unknown),
      unknown &&
        `${formatValue(unknown.total, timeUnit)} in native code counts as neither running nor waiting. ${whatUnknownMeans} ${howToFindOut}`,
      amountTable(['Method', 'Unknown'], unknown, timeUnit),
    ),
    ...section('Garbage collection', report.gc && gcLine(report.gc) + ofProcess),
    ...memoryBlocks(report.memory, ofProcess),
    ...section(
      'Allocations, estimated',
      beforeDrillDown(allocations),
      amountTable(['Method', 'Allocated'], allocations?.byMethod, 'bytes'),
      amountTable(['Type', 'Allocated'], allocations?.byType, 'bytes'),
    ),
    ...section(
      'Exceptions',
      beforeDrillDown(exceptions),
      amountTable(['Method', 'Thrown'], exceptions?.byMethod, 'count'),
      !!exceptions?.rethrows && `Not counted here: ${plural(exceptions.rethrows, 'rethrow')}.`,
      !!exceptions?.messages?.length && 'Some messages of the commonest types, from the whole recording:',
      exceptions?.messages
        ?.map(({ type, message, count }) => `- ${formatCount(count)} × ${code(type)}: ${code(message)}`)
        .join('\n'),
    ),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}

import {
  formatChange,
  formatRatio,
  formatScaled,
  isBeyondNoise,
  perUnit,
  type Scale,
} from '../contract/format-change.ts';
import { formatMs, plural } from '../contract/format.ts';
import type { GateMeasure, GateResult, Growth } from '../contract/gate.ts';
import { detailsOf } from '../contract/judgement-lines.ts';
import { code, judgementAsMarkdown, prose, table } from '../contract/markdown.ts';
import { routeChangeCells, routeChangeHeader } from '../contract/route-cells.ts';
import type { Judgement } from '../contract/schemas/comparison.ts';
import type { RouteChanges } from '../contract/schemas/requests.ts';
import { alignColumns, printable } from './terminal.ts';

export interface DiffReport extends GateResult {
  failOverPercent?: number;
  failOn: GateMeasure[];
  routes: RouteChanges['routes'];
}

const shownMethods = 20;
const shownRoutes = 15;
const header = ['Before', 'After', 'Change', 'Ratio', 'Noise'];
const waitingLabels = { blocked: 'blocked time', duration: 'duration' };
const wallClock: Scale = { unit: 'milliseconds', scale: 'absolute' };

const cellsOf = ({ before, after, noise }: Growth, scale: Scale): string[] => [
  formatScaled(before, scale),
  formatScaled(after, scale),
  formatChange(before, after, scale),
  formatRatio(before, after),
  `±${formatScaled(noise, scale)}`,
];

/** The framework's callers of a changed method only repeat it, so they come after the user's methods and the one whose own time grew most. */
function changedMethodsOf({ methods }: DiffReport): GateResult['methods'] {
  const isNamed = (row: (typeof methods)[number]): number => Number(row === methods[0] || row.method.origin === 'user');
  return methods
    .filter(isBeyondNoise)
    .sort((a, b) => isNamed(b) - isNamed(a) || Math.abs(b.after - b.before) - Math.abs(a.after - a.before));
}

function waitingOf(report: DiffReport): [measure: keyof typeof waitingLabels, growth: Growth][] {
  return (['blocked', 'duration'] as const).flatMap((measure) => {
    const growth = report[measure];
    return growth && growth.before + growth.after > 0 ? [[measure, growth]] : [];
  });
}

/** Growth that a gate on single measures ignores, and routes that became slower. A reader must not miss them. */
export function alertsOf(report: DiffReport, quote: (name: string) => string): string[] {
  const { failOn, slowerRoutes = [], blocked } = report;
  const isIgnored = (measure: GateMeasure): boolean => !failOn.includes(measure) && !failOn.includes('overall');
  const remark = (measure: GateMeasure): string =>
    isIgnored(measure) ? ` The gate ignores that unless --fail-on includes ${measure}.` : '';
  const routes = slowerRoutes.map(
    ({ name, before, after, mostly }) =>
      `The median of ${quote(name)} grew from ${formatMs(before)} to ${formatMs(after)}${mostly ? `, mostly ${quote(mostly)}` : ''}.${remark('latency')}`,
  );
  const waits = waitingOf(report)
    .filter(
      ([measure, { isRegression }]) =>
        isRegression && (isIgnored(measure) || (!failOn.includes(measure) && report.judgement.outcome === 'slower')),
    )
    .map(([measure, { before, after }]) => {
      const place = measure === 'blocked' && blocked?.mostlyIn ? `, mostly in ${quote(blocked.mostlyIn)}` : '';
      return `The ${waitingLabels[measure]} grew from ${formatMs(before)} to ${formatMs(after)}${place}.${remark(measure)}`;
    });
  return [...routes, ...waits];
}

function verdictOf(report: DiffReport, quote: (name: string) => string): string {
  const { verdict, failOverPercent, failOn, failedOn, total, methods, slowerRoutes = [] } = report;
  if (failOverPercent === undefined) return 'No limit was set: add --fail-over PERCENT to make this a gate.';
  if (verdict === 'inconclusive') return 'Inconclusive: the recordings cannot settle it, for the reasons given.';
  const limit = `by more than ${failOverPercent}% and more than noise explains`;
  if (verdict === 'pass')
    return failOn.includes('overall')
      ? `Passed: it is not slower ${limit}.`
      : `Passed on ${failOn.join(' and ')} only: nothing there grew ${limit}.`;
  if (failedOn.includes('overall')) return `Failed: it is slower ${limit}.`;
  const slower = methods
    .filter(({ isRegression }) => isRegression)
    .filter(({ method }, rank) => !rank || method.origin === 'user');
  const grown = {
    overall: [],
    running: [
      ...slower.slice(0, 5).map(({ method }) => quote(method.label)),
      ...(total.isRegression ? ['the total'] : []),
    ],
    latency: slowerRoutes.slice(0, 5).map(({ name }) => quote(name)),
    blocked: ['the blocked time'],
    duration: ['the duration'],
  };
  return `Failed: growth above ${failOverPercent}% and above noise in ${failedOn.flatMap((measure) => grown[measure]).join(', ')}.`;
}

/** Each row's name and cells, and a word on what is left out. */
function tableOf(report: DiffReport, quote: (name: string) => string): [rows: [string, string[]][], leftOut: string] {
  const changed = changedMethodsOf(report);
  // The sentence has the noise of the whole, which its causes make smaller than that of the total alone.
  const totalCells = cellsOf(report.total, report);
  if (!report.failOn.includes('running')) totalCells[totalCells.length - 1] = '';
  const [more, quiet] = [changed.length - shownMethods, report.methods.length - changed.length];
  return [
    [
      [`(total${perUnit(report)}, ${report.stateSource})`, totalCells],
      ...waitingOf(report).map(([measure, growth]): [string, string[]] => [
        `(${waitingLabels[measure]})`,
        cellsOf(growth, wallClock),
      ]),
      ...changed
        .slice(0, shownMethods)
        .map((row): [string, string[]] => [quote(row.method.displayName), cellsOf(row, report)]),
    ],
    [
      more > 0 && `${plural(more, 'more row')} did not fit.`,
      quiet > 0 && `Within the noise, and left out: ${plural(quiet, 'row')}.`,
    ]
      .filter(Boolean)
      .join(' '),
  ];
}

const ownDoubtsOf = ({ doubts, judgement }: DiffReport): string[] =>
  doubts.filter((doubt) => !judgement.doubts.includes(doubt));

export const judgementAsText = (judgement: Judgement): string =>
  [
    printable(judgement.sentence),
    ...detailsOf(judgement).map((lines) => lines.map((line) => `  ${printable(line)}`).join('\n')),
  ].join('\n\n');

export function diffAsText(report: DiffReport): string {
  const [rows, leftOut] = tableOf(report, (name) => name);
  const routes = report.routes.slice(0, shownRoutes).map((route) => [...routeChangeCells(route), route.name]);
  const remarks = [
    report.memoryChange,
    ...ownDoubtsOf(report),
    ...alertsOf(report, printable).map((alert) => `WARNING: ${alert}`),
  ];
  return [
    judgementAsText(report.judgement),
    `${alignColumns([[...header, 'Method, with its callees'], ...rows.map(([name, cells]) => [...cells, name])])}\n${leftOut}`.trimEnd(),
    ...(routes.length ? [alignColumns([[...routeChangeHeader, 'Route'], ...routes])] : []),
    [...remarks.flatMap((remark) => (remark ? printable(remark) : [])), verdictOf(report, printable)].join('\n'),
  ].join('\n\n');
}

export function diffAsMarkdown(report: DiffReport): string {
  const [rows, leftOut] = tableOf(report, code);
  const routes = report.routes.slice(0, shownRoutes).map((route) => [code(route.name), ...routeChangeCells(route)]);
  return [
    judgementAsMarkdown(report.judgement),
    `**${verdictOf(report, code)}**`,
    ...alertsOf(report, code).map((alert) => `> **Warning:** ${alert}`),
    ...ownDoubtsOf(report).map((doubt) => `- ${prose(doubt)}`),
    table(
      ['Method, with its callees', ...header],
      rows.map(([name, cells]) => [name, ...cells]),
    ),
    leftOut,
    routes.length > 0 && table(['Route', ...routeChangeHeader], routes),
    report.memoryChange,
  ]
    .filter(Boolean)
    .join('\n\n');
}

export function diffAsJson(report: DiffReport): string {
  const {
    verdict,
    judgement,
    failOverPercent = null,
    failOn,
    unit,
    scale,
    stateSource,
    total,
    blocked,
    duration,
  } = report;
  const { routes, slowerRoutes, memoryChange, doubts } = report;
  const methods = report.methods.map(({ method: { name, displayName, module, signature }, ...growth }) => ({
    name,
    displayName,
    module,
    signature,
    ...growth,
  }));
  const warnings = [...judgement.warnings, ...alertsOf(report, (name) => name)];
  const measures = { unit, scale, stateSource, total, blocked, duration, methods, routes, slowerRoutes, memoryChange };
  const allDoubts = [...new Set([...doubts, ...judgement.doubts])];
  return JSON.stringify(
    { verdict, ...judgement, failOverPercent, failOn, ...measures, doubts: allDoubts, warnings },
    null,
    2,
  );
}

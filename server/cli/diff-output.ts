import { formatChange, formatRatio, formatScaled, type Scale } from '../contract/format-change.ts';
import { formatMs } from '../contract/format.ts';
import type { GateMeasure, GateResult, Growth } from '../contract/gate.ts';
import { code, prose, table } from '../contract/markdown.ts';
import { routeChangeCells, routeChangeHeader } from '../contract/route-cells.ts';
import type { RouteChanges } from '../contract/schemas/requests.ts';
import { alignColumns, printable } from './terminal.ts';

export interface DiffReport extends GateResult {
  failOverPercent?: number;
  failOn: GateMeasure[];
  /** Against the last base. They are no part of the verdict. */
  routes: RouteChanges['routes'];
}

const shownMethods = 20;
const shownRoutes = 15;
const header = ['Before', 'After', 'Change', 'Ratio', 'Noise', 'Verdict'];

function cellsOf(
  { before, after, noise, isRegression }: Growth,
  report: DiffReport,
  measure: GateMeasure = 'running',
): string[] {
  const scale: Scale = measure === 'running' ? report : { unit: 'milliseconds', scale: 'absolute' };
  const isGated = report.failOn.includes(measure);
  return [
    formatScaled(before, scale),
    formatScaled(after, scale),
    formatChange(before, after, scale),
    formatRatio(before, after),
    `±${formatScaled(noise, scale)}`,
    !isRegression ? '' : isGated ? (report.verdict === 'fail' ? 'SLOWER' : '') : measure === 'running' ? '' : 'GREW',
  ];
}

/** The one whose own time grew most, then the user's. The framework's callers of a slower method only repeat it. */
function slowerMethodsOf({ methods }: DiffReport): Record<'named' | 'wrappers', GateResult['methods']> {
  const slower = methods.filter(({ isRegression }) => isRegression);
  const named = slower.filter(({ method }, rank) => rank === 0 || method.origin === 'user');
  return { named, wrappers: slower.filter((row) => !named.includes(row)) };
}

/** Regressions first, then the largest changes. */
function rowsOf(report: DiffReport): GateResult['methods'] {
  const { named, wrappers } = slowerMethodsOf(report);
  const others = report.methods
    .filter(({ isRegression }) => !isRegression)
    .sort((a, b) => Math.abs(b.after - b.before) - Math.abs(a.after - a.before));
  return [...named, ...wrappers, ...others].slice(0, shownMethods);
}

const moreWork =
  'The total fell. If the runs were of a fixed time, the faster one did more work, which makes unchanged methods grow: record the same work on both sides.';

const waitingLabels = { blocked: 'blocked time', duration: 'duration' };

function waitingOf(report: DiffReport): [measure: keyof typeof waitingLabels, growth: Growth][] {
  return (['blocked', 'duration'] as const).flatMap((measure) => {
    const growth = report[measure];
    return growth && growth.before + growth.after > 0 ? [[measure, growth]] : [];
  });
}

/** Growth that the table of methods does not show, and that a reader must not miss. */
export function alertsOf(report: DiffReport, quote: (name: string) => string): string[] {
  const ignored = (measure: GateMeasure): string =>
    report.failOn.includes(measure) ? '' : ` The gate ignores that unless --fail-on includes ${measure}.`;
  const routes = (report.slowerRoutes ?? []).map(
    ({ name, before, after, mostly }) =>
      `The median of ${quote(name)} grew from ${formatMs(before)} to ${formatMs(after)}${mostly ? `, mostly ${quote(mostly)}` : ''}.${ignored('latency')}`,
  );
  const waits = waitingOf(report)
    .filter(([measure, { isRegression }]) => isRegression && !report.failOn.includes(measure))
    .map(([measure, { before, after }]) => {
      const place =
        measure === 'blocked' && report.blocked?.mostlyIn ? `, mostly in ${quote(report.blocked.mostlyIn)}` : '';
      return `The ${waitingLabels[measure]} grew from ${formatMs(before)} to ${formatMs(after)}${place}.${ignored(measure)}`;
    });
  const { verdict, total, methods } = report;
  const mayDoMoreWork =
    verdict === 'fail' && total.before - total.after > total.noise && methods.some(({ isRegression }) => isRegression);
  const ungated = report.whyMethodsAreUngated ? [`${report.whyMethodsAreUngated} The gate ignores methods.`] : [];
  return [...ungated, ...routes, ...waits, ...(mayDoMoreWork ? [moreWork] : [])];
}

function verdictOf(report: DiffReport, quote: (name: string) => string): string {
  const { verdict, failOverPercent, failOn, total, slowerRoutes = [] } = report;
  if (failOverPercent === undefined) return 'No limit was set: add --fail-over PERCENT to make this a gate.';
  if (verdict === 'inconclusive') return 'Inconclusive: the recordings cannot settle it, for the reasons given.';
  const grownWaits = waitingOf(report).filter(([, { isRegression }]) => isRegression);
  if (verdict === 'pass') {
    const ungated = [
      ...(slowerRoutes.length ? ['latency'] : []),
      ...grownWaits.map(([measure]) => waitingLabels[measure]),
    ];
    const passed = report.whyMethodsAreUngated ? 'no total' : 'nothing';
    return ungated.length
      ? `Passed on ${failOn.join(' and ')} only: the ${ungated.join(' and the ')} grew.`
      : `Passed: ${passed} grew by more than ${failOverPercent}% and more than noise explains.`;
  }
  const slowerMethods = slowerMethodsOf(report).named.slice(0, 5);
  const grown = [
    ...(failOn.includes('latency') ? slowerRoutes.slice(0, 5).map(({ name }) => quote(name)) : []),
    ...(failOn.includes('running')
      ? [...slowerMethods.map(({ method }) => quote(method.label)), ...(total.isRegression ? ['the total'] : [])]
      : []),
    ...grownWaits.filter(([measure]) => failOn.includes(measure)).map(([measure]) => `the ${waitingLabels[measure]}`),
  ];
  return `Failed: growth above ${failOverPercent}% and above noise in ${grown.join(', ')}.`;
}

export function diffAsText(report: DiffReport): string {
  const rows = [
    [...header, 'Method, with its callees'],
    [...cellsOf(report.total, report), `(total, ${report.stateSource})`],
    ...waitingOf(report).map(([measure, growth]) => [
      ...cellsOf(growth, report, measure),
      `(${waitingLabels[measure]})`,
    ]),
    ...rowsOf(report).map((row) => [...cellsOf(row, report), row.method.displayName]),
  ];
  const routes = report.routes.slice(0, shownRoutes).map((route) => [...routeChangeCells(route), route.name]);
  return [
    alignColumns(rows),
    '',
    ...(routes.length ? [alignColumns([[...routeChangeHeader, 'Route'], ...routes]), ''] : []),
    ...(report.memoryChange ? [report.memoryChange] : []),
    ...report.doubts.map(printable),
    ...alertsOf(report, printable).map((alert) => `WARNING: ${alert}`),
    verdictOf(report, printable),
  ].join('\n');
}

export function diffAsMarkdown(report: DiffReport): string {
  const rows = [
    [`Total, ${report.stateSource}`, ...cellsOf(report.total, report)],
    ...waitingOf(report).map(([measure, growth]) => [
      `(${waitingLabels[measure]})`,
      ...cellsOf(growth, report, measure),
    ]),
    ...rowsOf(report).map((row) => [code(row.method.displayName), ...cellsOf(row, report)]),
  ];
  const routes = report.routes.slice(0, shownRoutes).map((route) => [code(route.name), ...routeChangeCells(route)]);
  return [
    `**${verdictOf(report, code)}**`,
    ...alertsOf(report, code).map((alert) => `> **Warning:** ${alert}`),
    ...report.doubts.map((doubt) => `- ${prose(doubt)}`),
    table(['Method, with its callees', ...header], rows),
    ...(routes.length ? [table(['Route', ...routeChangeHeader], routes)] : []),
    ...(report.memoryChange ? [report.memoryChange] : []),
  ].join('\n\n');
}

export function diffAsJson(report: DiffReport): string {
  const { verdict, failOverPercent, failOn, unit, scale, stateSource, total, blocked, duration, methods, doubts } =
    report;
  const warnings = alertsOf(report, (name) => name);
  const rows = methods.map(({ method: { name, displayName, module, signature }, ...growth }) => ({
    name,
    displayName,
    module,
    signature,
    ...growth,
  }));
  return JSON.stringify(
    {
      verdict,
      failOverPercent: failOverPercent ?? null,
      failOn,
      unit,
      scale,
      stateSource,
      total,
      blocked,
      duration,
      methods: rows,
      routes: report.routes,
      slowerRoutes: report.slowerRoutes,
      memoryChange: report.memoryChange,
      doubts,
      warnings,
    },
    null,
    2,
  );
}

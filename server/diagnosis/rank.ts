import { awaitMetric, latencyMetric } from '../analysis/derive/awaits/follow-awaits.ts';
import { methodsOf } from '../analysis/select/methods/methods.ts';
import { findFramelessCalls } from '../analysis/views/lines/frameless-calls.ts';
import { findMainLine, findSource } from '../analysis/views/lines/method-lines.ts';
import { fileNameOf } from '../contract/place.ts';
import { defaultQuery, formatQuery, type Query } from '../contract/query.ts';
import type { Finding } from '../contract/schemas/diagnosis.ts';
import type { Dataset } from '../model/dataset.ts';
import type { Claim } from './claim.ts';
import { least } from './thresholds.ts';

const mostFindings = 10;
const mostFrameless = 2;

/** Findings about a benchmark are about its measured iterations, and so are their links. */
export function writeLink(
  { processChoice, measuredMs = [] }: Dataset,
  link: Partial<Query>,
  measured: boolean,
): string {
  const range: Query['range'] =
    link.view === 'runtime' && measured ? [measuredMs[0][0], measuredMs[measuredMs.length - 1][1]] : null;
  return formatQuery({ ...link, process: processChoice?.chosen, measured, range });
}

/** The line of the blamed method that has most of what the finding measures. */
function placeOf(
  dataset: Dataset,
  { subject, callee, link, file, line, sourceLink = link }: Claim,
  measured: boolean,
): Partial<Finding> & { frameless?: string[] } {
  if (file) return { file, line, sourceQuery: writeLink(dataset, sourceLink, measured) };
  const source = subject ? findSource(dataset, subject) : undefined;
  if (!subject || !source) return {};
  const {
    view,
    metric = view === 'requests' ? latencyMetric.id : defaultQuery.metric,
    state = defaultQuery.state,
    request = '',
  } = sourceLink;
  const query = { ...defaultQuery, metric, state, request, measured };
  const [main, weights] = findMainLine(dataset, query, source, callee);
  return {
    file: fileNameOf(dataset.sourceFiles?.[source.file].path ?? ''),
    line: main,
    // What is awaited keeps its frames.
    frameless:
      weights && metric !== latencyMetric.id && metric !== awaitMetric.id
        ? findFramelessCalls(dataset, source.file, main, weights)
        : [],
    sourceQuery: writeLink(
      dataset,
      { ...query, view: 'source', selected: methodsOf(dataset).keyOf(subject) },
      measured,
    ),
  };
}

/** A sliver of the time must not stand before a route that fails. */
const tierOf = ({ isUncertain, keepsRank, isAside, impact }: Claim): number =>
  2 * Number(!!isUncertain && !keepsRank) + Number(!!isAside || impact.share < least.minorShare);

/** By impact on the question that the snapshot asks. What is uncertain comes last. */
export const rank = (dataset: Dataset, claims: Claim[], measured = false): Finding[] =>
  claims
    .toSorted((a, b) => tierOf(a) - tierOf(b) || b.impact.share - a.impact.share)
    .slice(0, mostFindings)
    .map((claim) => {
      const { kind, title, advice = '', isUncertain = false, link, impact, consequences = [], type, root } = claim;
      const { frameless = [], ...place } = placeOf(dataset, claim, measured);
      const inlined =
        frameless.length && frameless.length <= mostFrameless
          ? `; ${place.file}:${place.line} calls ${frameless.join(' and ')}, which may be inlined there`
          : '';
      return {
        kind,
        title: (measured ? `In the measured iterations: ${title}` : title) + inlined,
        advice,
        isUncertain,
        query: writeLink(dataset, link, measured),
        impact,
        consequences: consequences.map((each) => ({
          kind: each.kind,
          title: each.title,
          query: writeLink(dataset, each.link, measured),
        })),
        ...(type && { type, root }),
        ...(!!claim.subject && { method: methodsOf(dataset).labelOf(claim.subject) }),
        ...(claim.nextCapture && { nextCapture: claim.nextCapture }),
        ...place,
      };
    });

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { filterProfile } from '../analysis/select/filters/filtered-profile.ts';
import type { ExportFormat } from '../contract/export-formats.ts';
import type { Query } from '../contract/query.ts';
import type { Dataset } from '../model/dataset.ts';
import { installed } from '../platform/installation.ts';
import { chromium } from './chromium.ts';
import { inChunks, type Chunks } from './chunks.ts';
import { collapsed } from './collapsed.ts';
import { csv } from './csv.ts';
import { buildEmbeddedReport } from './embedded-report.ts';
import { html, type Viewer } from './html.ts';
import { pprofParts } from './pprof-parts.ts';
import { pprof } from './pprof.ts';
import { ShownStacks } from './shown-stacks.ts';
import { speedscope } from './speedscope.ts';
import { svg } from './svg.ts';
import { titleOf } from './title.ts';

function readViewer(): Viewer {
  const read = (name: string): string => readFileSync(join(installed.offlineViewer, name), 'utf8');
  return { script: read('viewer.js'), style: read('viewer.css'), licences: read('licenses.md') };
}

/** The length of the recording, or of the part that a range leaves. */
function shownDurationMs({ description: { durationMs = 0 } }: Dataset, { range }: Query): number {
  return range ? Math.max(0, Math.min(range[1], durationMs) - range[0]) : durationMs;
}

export function pprofForServer(dataset: Dataset, query: Query, { timeMs }: { timeMs: number }): Iterable<Uint8Array> {
  const stacks = new ShownStacks(dataset, query);
  return pprofParts(stacks, titleOf(stacks.profile, query), timeMs, shownDurationMs(dataset, query));
}

export function writeExport(dataset: Dataset, query: Query, format: ExportFormat): Chunks {
  const profile = filterProfile(dataset, query);
  const title = titleOf(profile, query);
  const stacks = (): ShownStacks => new ShownStacks(dataset, query, { marksStates: format !== 'pprof' });
  const writers: Record<ExportFormat, () => Chunks> = {
    speedscope: () => inChunks(speedscope(stacks(), title)),
    chromium: () => inChunks(chromium(stacks(), title)),
    collapsed: () => inChunks(collapsed(stacks())),
    pprof: () => pprof(stacks(), title, shownDurationMs(dataset, query)),
    svg: () => inChunks(svg(profile, query, title)),
    csv: () => csv(profile, query),
    html: () => html(buildEmbeddedReport(dataset, query), title, readViewer()),
  };
  return writers[format]();
}

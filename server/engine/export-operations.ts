import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { viewOf } from '../analysis/view.ts';
import type { ExportFormat } from '../contract/export-formats.ts';
import type { Query } from '../contract/query.ts';
import { chromium } from '../export/chromium.ts';
import { inChunks } from '../export/chunks.ts';
import { collapsed } from '../export/collapsed.ts';
import { csv } from '../export/csv.ts';
import { embeddedReportOf } from '../export/embedded-report.ts';
import { html, type Viewer } from '../export/html.ts';
import { pprof } from '../export/pprof.ts';
import { ShownStacks } from '../export/shown-stacks.ts';
import { speedscope } from '../export/speedscope.ts';
import { svg } from '../export/svg.ts';
import { titleOf } from '../export/title.ts';
import { installed } from '../platform/installation.ts';
import type { Profile } from '../profile/profile.ts';

function readViewer(): Viewer {
  const read = (name: string): string => readFileSync(join(installed.offlineViewer, name), 'utf8');
  return { script: read('viewer.js'), style: read('viewer.css'), licences: read('licenses.md') };
}

/** The length of the recording, or of the part that a range leaves. */
function shownDurationMs({ description: { durationMs = 0 } }: Profile, { range }: Query): number {
  return range ? Math.max(0, Math.min(range[1], durationMs) - range[0]) : durationMs;
}

export function exportView(profile: Profile, query: Query, format: ExportFormat): Generator<string | Uint8Array> {
  const view = viewOf(profile, query);
  const title = titleOf(view, query);
  const stacks = (): ShownStacks => new ShownStacks(profile, query);
  const writers: Record<ExportFormat, () => Generator<string | Uint8Array>> = {
    speedscope: () => inChunks(speedscope(stacks(), title)),
    chromium: () => inChunks(chromium(stacks(), title)),
    collapsed: () => inChunks(collapsed(stacks())),
    pprof: () => pprof(stacks(), title, shownDurationMs(profile, query)),
    svg: () => inChunks(svg(view, query, title)),
    csv: () => csv(view, query),
    html: () => html(embeddedReportOf(profile, query), title, readViewer()),
  };
  return writers[format]();
}

export const exportOperations = {
  export: ([profile]: Profile[], query: Query, format: ExportFormat) => exportView(profile, query, format),
};

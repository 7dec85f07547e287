import { nameMerged } from './merged.ts';

const json = 'application/json; charset=utf-8';

/** What a filtered profile can be exported as, in the order of the page's menu. */
export const exportFormats = {
  html: { label: 'Interactive page (HTML)', extension: 'html', mediaType: 'text/html; charset=utf-8' },
  svg: { label: 'Flame graph (SVG)', extension: 'svg', mediaType: 'image/svg+xml; charset=utf-8' },
  csv: { label: 'Hotspots (CSV)', extension: 'csv', mediaType: 'text/csv; charset=utf-8' },
  speedscope: { label: 'speedscope', extension: 'speedscope.json', mediaType: json },
  chromium: { label: 'Chromium trace', extension: 'chromium.json', mediaType: json },
  pprof: { label: 'pprof', extension: 'pb.gz', mediaType: 'application/gzip' },
  collapsed: { label: 'Collapsed stacks', extension: 'folded', mediaType: 'text/plain; charset=utf-8' },
};

export type ExportFormat = keyof typeof exportFormats;

export const exportFormatNames = Object.keys(exportFormats) as ExportFormat[];

export const findExportFormat = (text: string): ExportFormat | undefined =>
  exportFormatNames.find((name) => name === text.toLowerCase());

/** All that an export says of where its snapshot lies, since folders can name users and customers. */
export const withoutFolders = (snapshot: string): string => nameMerged(snapshot).replace(/^.*[\\/]/s, '');

/** A comment in dotflame's own pprof files, whose system names hold each method as it was recorded. */
export const pprofMark = 'Exported by dotflame';

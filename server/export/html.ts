import { gzipSync } from 'node:zlib';
import type { EmbeddedReport } from './embedded-report.ts';
import { escapeMarkup } from './markup.ts';

/** What is built from web/offline/. */
export interface Viewer {
  script: string;
  style: string;
  licences: string;
}

const noNetwork = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:";

/** These end or derail a script element. In code they occur only inside literals, where the escape means the same. */
const inScript = (code: string): string => code.replace(/<(?=\/script|!--)/gi, '\\x3C');

/** One file with the viewer and its data. The data is in base64, so no name can be taken for markup. */
export function* html(report: EmbeddedReport, title: string, viewer: Viewer): Generator<string> {
  yield `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${noNetwork}">
<title>${escapeMarkup(title)}</title>
<style>${viewer.style}</style>
</head>
<body>
<div id="app"></div>
<noscript>This profile needs JavaScript: open the file in a browser.</noscript>
`;
  yield `<script type="text/plain" id="report">${gzipSync(JSON.stringify(report)).toString('base64')}</script>\n`;
  yield `<script type="module">${inScript(viewer.script)}</script>\n`;
  yield `<script type="text/plain" id="licences">\n${inScript(viewer.licences)}</script>\n</body>\n</html>\n`;
}

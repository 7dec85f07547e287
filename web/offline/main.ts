import { mount } from 'svelte';
import type { EmbeddedReport } from '../../server/export/embedded-report.ts';
import { unpackProfile } from '../../server/export/portable-profile.ts';
import { address } from '../state/address.svelte.ts';
import '../style/controls.css';
import '../style/tables.css';
import '../style/theme.css';
import { localApi } from './local-api.ts';
import OfflinePage from './OfflinePage.svelte';

function readReport(): Promise<EmbeddedReport> {
  const base64 = document.getElementById('report')?.textContent ?? '';
  const compressed = new Blob([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))]);
  return new Response(compressed.stream().pipeThrough(new DecompressionStream('gzip'))).json();
}

const { profile, query, filters, warnings } = await readReport();
globalThis.fetch = localApi(unpackProfile(profile));
// After a reload the address already says where the reader was.
if (!address.query.snapshot) address.change(query, { replace: true });
mount(OfflinePage, { target: document.getElementById('app') as HTMLElement, props: { filters, warnings } });

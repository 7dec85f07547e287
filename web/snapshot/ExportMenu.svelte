<script lang="ts">
  import { exportFormatNames, exportFormats } from '../../server/contract/export-formats.ts';
  import { drillDownNames, pickQuery } from '../../server/contract/query.ts';
  import CopyButton from '../controls/CopyButton.svelte';
  import Menu from '../controls/Menu.svelte';
  import { address } from '../state/address.svelte.ts';
  import { get } from '../state/api.ts';
  import { apiUrl } from '../state/routes.ts';

  /** The drill-down that is on the screen. */
  let { path }: { path: string[] } = $props();

  const shown = $derived({ ...address.query, path });
  const report = async (): Promise<string> =>
    (await get(apiUrl('report', pickQuery(shown, [...drillDownNames, 'group'])))).markdown;
</script>

<Menu label="Export" align="right">
  <h2>This view</h2>
  {#each exportFormatNames as format (format)}
    <a href={apiUrl('export', shown, { format })} download>{exportFormats[format].label}</a>
  {/each}
  <CopyButton class="item" text={report}>Copy a Markdown report</CopyButton>
  <h2>The whole snapshot</h2>
  <a href={apiUrl('parse', pickQuery(address.query, ['snapshot']))} download>Raw profile as JSON</a>
</Menu>

<script lang="ts">
  import { exportFormatNames, exportFormats } from '../../server/contract/export-formats.ts';
  import { filterNames, pickQuery } from '../../server/contract/query.ts';
  import CopyButton from '../controls/CopyButton.svelte';
  import Menu from '../controls/Menu.svelte';
  import { address } from '../state/address.svelte.ts';
  import { get } from '../state/api.ts';
  import { apiUrl } from '../state/routes.ts';

  const report = async (): Promise<string> =>
    (await get(apiUrl('report', pickQuery(address.query, filterNames)))).markdown;
</script>

<Menu label="Export" align="right">
  <h2>This view</h2>
  {#each exportFormatNames as format (format)}
    <a href={apiUrl('export', address.query, { format })} download>{exportFormats[format].label}</a>
  {/each}
  <CopyButton class="item" text={report}>Copy a Markdown report</CopyButton>
  <h2>The whole snapshot</h2>
  <a href={apiUrl('parse', pickQuery(address.query, ['snapshot']))} download>Raw profile as JSON</a>
</Menu>

<script lang="ts">
  import { exportFormatNames, exportFormats } from '../../server/contract/export-formats.ts';
  import { drillDownNames, pickQuery, type Query } from '../../server/contract/query.ts';
  import CopyButton from '../controls/CopyButton.svelte';
  import DownloadLink from '../controls/DownloadLink.svelte';
  import Menu from '../controls/Menu.svelte';
  import { address } from '../state/address.svelte.ts';
  import { get } from '../state/api.ts';
  import { apiUrl } from '../state/routes.ts';

  /** The query without what is not on the screen. */
  let { shown }: { shown: Query } = $props();

  const report = async (): Promise<string> =>
    (await get(apiUrl('report', pickQuery(shown, [...drillDownNames, 'group', 'exclusiveFilter', 'inclusiveFilter']))))
      .markdown;
</script>

<Menu label="Export">
  <h2>This view</h2>
  {#each exportFormatNames as format (format)}
    <DownloadLink href={apiUrl('export', shown, { format })}>{exportFormats[format].label}</DownloadLink>
  {/each}
  <CopyButton class="item" text={report}>Copy a Markdown report</CopyButton>
  <h2>The whole snapshot</h2>
  <DownloadLink href={apiUrl('parse', pickQuery(address.query, ['snapshot']))}>Raw profile as JSON</DownloadLink>
</Menu>

<script lang="ts">
  import { filterNames, pickQuery } from '../../server/contract/query.ts';
  import CopyButton from '../controls/CopyButton.svelte';
  import Menu from '../controls/Menu.svelte';
  import { address } from '../state/address.svelte.ts';
  import { apiUrl, get } from '../state/api.ts';

  const report = async (): Promise<string> =>
    (await get<{ markdown: string }>(apiUrl('report', pickQuery(address.query, filterNames)))).markdown;
</script>

<Menu label="Export" align="right">
  <CopyButton class="item" text={report}>Copy a Markdown report</CopyButton>
  <a href={apiUrl('parse', pickQuery(address.query, ['snapshot']))} download>Raw profile as JSON</a>
</Menu>

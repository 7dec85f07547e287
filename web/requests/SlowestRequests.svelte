<script lang="ts">
  import type { RequestRow } from '../../server/contract/schemas/requests.ts';
  import { rowKeys } from '../controls/row-keys.ts';
  import { formatInstant } from '../controls/time-ticks.ts';
  import RowLink, { followRowLink } from './RowLink.svelte';
  import SplitBar from './SplitBar.svelte';
  import { formatDuration, statusLabels } from './wording.ts';

  let { requests, route, measure }: { requests: RequestRow[]; route: string; measure: string } = $props();

  const hasSplits = $derived(requests.some(({ time }) => time));
</script>

<table {@attach rowKeys}>
  <thead>
    <tr>
      <th scope="col" class="names">Request</th>
      <th scope="col" class="number" style:width="70px">Started</th>
      <th scope="col" class="number" style:width="76px">{measure}</th>
      {#if hasSplits}<th scope="col" style:width="22%">Its time</th>{/if}
    </tr>
  </thead>
  <tbody>
    {#each requests as request, index (index)}
      <tr class="choosable" onclick={followRowLink}>
        <td class="names">
          <div class="name">
            <RowLink request={request.key} text={request.path || route} />
            <span class={request.status === 'failed' ? 'failed' : 'muted'}>{statusLabels[request.status]}</span>
          </div>
        </td>
        <td class="number muted">{formatInstant(request.startMs, 1, 1000)}</td>
        <td class="number">{formatDuration(request)}</td>
        {#if hasSplits}<td><SplitBar time={request.time} /></td>{/if}
      </tr>
    {/each}
  </tbody>
</table>

<style>
  .name {
    display: grid;
    grid-template-columns: minmax(0, 1fr) auto;
    align-items: center;
    gap: 4px;
  }
  .failed {
    color: var(--danger);
  }
</style>

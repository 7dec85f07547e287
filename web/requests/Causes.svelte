<script lang="ts">
  import type { RouteDetails } from '../../server/contract/schemas/requests.ts';
  import Legend from '../controls/Legend.svelte';
  import { rowKeys } from '../controls/row-keys.ts';
  import ShareCell from '../controls/ShareCell.svelte';
  import MethodButton from './MethodButton.svelte';
  import { stateLabels } from './wording.ts';

  let { causes, totalMs }: { causes: RouteDetails['causes']; totalMs: number } = $props();
</script>

<table {@attach rowKeys}>
  <thead>
    <tr>
      <th scope="col">In your method</th>
      <th scope="col" style:width="80px">State</th>
      <th scope="col" class="number" style:width="124px">Of its latency</th>
    </tr>
  </thead>
  <tbody>
    {#each causes as { state, method, awaited, total }, index (index)}
      <tr>
        <td>
          {#if method}<MethodButton {method} />{:else}<span class="muted">None of yours</span>{/if}
          {#if awaited}<code class="truncate muted" title={awaited}>{awaited}</code>{/if}
        </td>
        <td><Legend entries={[[state, stateLabels[state]]]} /></td>
        <ShareCell value={total} whole={totalMs} unit="milliseconds" isUser={method?.origin === 'user'} />
      </tr>
    {/each}
  </tbody>
</table>

<style>
  code {
    display: block;
    margin: -3px 0 2px 14px;
  }
</style>

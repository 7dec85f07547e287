<script lang="ts">
  import { formatCount } from '../../server/contract/format.ts';
  import type { RouteDetails } from '../../server/contract/schemas/requests.ts';
  import { rowKeys } from '../controls/row-keys.ts';
  import MethodButton from './MethodButton.svelte';

  let { failures }: { failures: RouteDetails['failures'] } = $props();
</script>

<table {@attach rowKeys}>
  <thead>
    <tr>
      <th scope="col" class="names">Exception</th>
      <th scope="col" class="names">Your nearest method</th>
      <th scope="col" class="number" style:width="70px">Requests</th>
    </tr>
  </thead>
  <tbody>
    {#each failures as { exception, method, count }, index (index)}
      <tr>
        <td class="names"><code class="truncate" title={exception}>{exception}</code></td>
        <td class="names">
          {#if method}<MethodButton {method} />{:else}<span class="muted">Framework code</span>{/if}
        </td>
        <td class="number">{formatCount(count)}</td>
      </tr>
    {/each}
  </tbody>
</table>

<style>
  code {
    display: block;
  }
</style>

<script lang="ts">
  import { formatCount } from '../../server/contract/format.ts';
  import type { WhyAlive } from '../../server/contract/schemas/heap.ts';
  import MethodCell from '../controls/MethodCell.svelte';
  import { rowKeys } from '../controls/row-keys.ts';
  import { address } from '../state/address.svelte.ts';

  let { title, references }: { title: string; references: WhyAlive['referrers'] } = $props();
  const { rows, rowCount } = $derived(references);
</script>

{#if rowCount}
  <table aria-label={title} {@attach rowKeys}>
    <thead>
      <tr>
        <th scope="col">
          {title}{rowCount > rows.length ? `: the first ${rows.length} of ${formatCount(rowCount)}` : ''}
        </th>
        <th scope="col" class="number" style:width="100px">References</th>
      </tr>
    </thead>
    <tbody>
      {#each rows as { type, references }, index (index)}
        <tr class="choosable" onclick={() => type.origin !== 'special' && address.change({ selected: type.key })}>
          <MethodCell method={type} isFirst={!index} />
          <td class="number">{formatCount(references)}</td>
        </tr>
      {/each}
    </tbody>
  </table>
{/if}

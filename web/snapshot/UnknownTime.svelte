<script lang="ts">
  import { formatValue, type Unit } from '../../server/contract/format.ts';
  import type { MethodAmounts } from '../../server/contract/schemas/basics.ts';
  import { howToFindOut, whatUnknownMeans } from '../../server/contract/states.ts';
  import QueryLink from '../controls/QueryLink.svelte';
  import { address } from '../state/address.svelte.ts';

  /** `leftOut` is the unknown time beside a view of running time. */
  let { leftOut, unit }: { leftOut?: MethodAmounts; unit: Unit } = $props();
</script>

{#if address.query.state === 'unknown'}
  <p class="unknown" role="note">
    <b>Unknown:</b> long stays in native code. {whatUnknownMeans}
    {howToFindOut}
  </p>
{:else if leftOut?.rows.length}
  <p class="unknown" role="note" title="{whatUnknownMeans} {howToFindOut}">
    <QueryLink to={{ state: 'unknown', path: [] }}>{formatValue(leftOut.total, unit)} more is unknown</QueryLink>, work
    or a wait in native code, and is left out here:
    {leftOut.rows.map(({ method, value }) => `${method.label} ${formatValue(value, unit)}`).join(', ')}
  </p>
{/if}

<style>
  .unknown {
    flex: none;
    padding: 4px 10px;
    border-top: 1px dashed var(--muted);
    background: var(--unknown-wash);
    overflow-wrap: anywhere;
  }
</style>

<script lang="ts">
  import { formatPlace } from '../../server/contract/place.ts';
  import type { Method } from '../../server/contract/schemas/basics.ts';

  let { method, figures }: { method?: Method; figures: [label: string, value: string][] } = $props();
</script>

<b>{method?.displayName ?? 'Smaller calls'}</b>
<p class="muted">
  {method
    ? [method.module, formatPlace(method)].filter(Boolean).join(' · ')
    : 'Too narrow or too deep to draw here. Click to zoom in; the tables list them all.'}
</p>
{#if method?.isUnknown}<p>Its own time is mostly unknown: work or a wait in native code.</p>{/if}
<dl>
  {#each figures as [label, value] (label)}
    <dt class="muted">{label}</dt>
    <dd>{value}</dd>
  {/each}
</dl>

<style>
  b {
    font-weight: 600;
  }
  dl {
    display: grid;
    grid-template-columns: auto 1fr;
    gap: 0 14px;
    margin: 6px 0 0;
    font-variant-numeric: tabular-nums;
  }
  dd {
    margin: 0;
  }
</style>

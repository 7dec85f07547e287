<script lang="ts">
  import { formatShare, formatValue, shareOf, type Unit } from '../../server/contract/format.ts';

  let { value, whole, unit, isUser }: { value: number; whole: number; unit: Unit; isUser: boolean } = $props();

  const share = $derived(shareOf(value, whole));
</script>

<td class="number share-column">
  <div class={{ user: isUser }} style:--share="{Math.min(1, share) * 100}%">
    <span>{formatValue(value, unit)}</span> <span class="share">{formatShare(share)}</span>
  </div>
</td>

<style>
  td {
    padding: 0 4px;
  }
  div {
    --bar: var(--bar-framework);
    padding: 0 3px;
    border-radius: 2px;
    background: linear-gradient(to right, var(--bar) var(--share), transparent var(--share));
  }
  .user {
    --bar: var(--bar-user);
  }
  .share {
    display: inline-block;
    width: 3.7em;
  }
</style>

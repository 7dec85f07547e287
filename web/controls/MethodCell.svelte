<script lang="ts">
  import type { Method } from '../../server/contract/schemas/basics.ts';
  import { address } from '../state/address.svelte.ts';
  import MethodName from './MethodName.svelte';

  /** The first cell of a row that is chosen by a click. The button lets the keyboard do the same. */
  let { method, isFirst }: { method: Method; isFirst: boolean } = $props();
</script>

<td>
  <button
    class="plain"
    data-row
    tabindex={isFirst ? 0 : -1}
    aria-pressed={method.key === address.query.selected}
    aria-label={method.displayName}
  >
    <MethodName {method} />
  </button>
</td>

<style>
  button {
    display: block;
    width: 100%;
    min-height: 24px;
  }
</style>

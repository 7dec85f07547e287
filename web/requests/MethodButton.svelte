<script lang="ts">
  import type { Method } from '../../server/contract/schemas/basics.ts';
  import MethodName from '../controls/MethodName.svelte';
  import { toggleSelected } from '../state/actions.ts';
  import { address } from '../state/address.svelte.ts';

  let { method }: { method: Method } = $props();
</script>

<button
  class="plain"
  data-row
  aria-pressed={method.key === address.query.selected}
  aria-label={method.displayName}
  onclick={() => toggleSelected(method)}
>
  <MethodName {method} />
</button>

<style>
  button {
    display: block;
    flex: 1;
    width: 100%;
    min-width: 0;
    min-height: 24px;
  }
  button[aria-pressed='true'],
  button.plain[aria-pressed='true']:hover {
    background: var(--mark-wash);
  }
</style>

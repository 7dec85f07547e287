<script lang="ts">
  import { plural } from '../../server/contract/format.ts';

  /** Ends a list that was cut short. */
  let { count, noun }: { count: number; noun: string } = $props();
</script>

{#if count > 0}<p class="muted">Not shown: {plural(count, noun)}.</p>{/if}

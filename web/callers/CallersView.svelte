<script lang="ts">
  import Message from '../controls/Message.svelte';
  import { address } from '../state/address.svelte.ts';
  import Neighbours from './Neighbours.svelte';
</script>

{#if address.query.selected}
  <Neighbours side="callers" />
  <Neighbours side="callees" />
{:else}
  <Message title="Choose a method">
    <p>Click a row of a hotspot table to see what calls it, and what it calls.</p>
  </Message>
{/if}

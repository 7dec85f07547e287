<script lang="ts" generics="Result">
  import type { Snippet } from 'svelte';
  import type { Remote } from '../state/remote.svelte.ts';
  import Message from './Message.svelte';

  let { remote, children }: { remote: Remote<Result>; children: Snippet<[Result]> } = $props();
</script>

{#if remote.problem}
  <Message title="This could not be loaded" role="alert">
    <p>{remote.problem.message}</p>
    <button onclick={remote.reload}>Retry</button>
  </Message>
{:else if remote.value}
  {@render children(remote.value)}
{:else}
  <Message title="Loading…" />
{/if}

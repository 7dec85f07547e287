<script lang="ts" generics="Props extends Record<string, unknown>">
  import type { Component } from 'svelte';
  import Message from './Message.svelte';

  /** Shows a component whose code is fetched only now. */
  let { load, props }: { load: () => Promise<{ default: Component<Props> }>; props?: Props } = $props();
</script>

{#await load()}
  <div aria-busy="true"><Message title="Loading…" /></div>
{:then { default: Content }}
  <Content {...props as Props} />
{:catch}
  <!-- A browser remembers an import that failed, so only a reload tries again. -->
  <Message title="This could not be loaded" role="alert">
    <p>The dotflame server does not answer, or has been updated.</p>
    <button onclick={() => location.reload()}>Reload</button>
  </Message>
{/await}

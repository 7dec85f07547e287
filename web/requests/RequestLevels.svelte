<script lang="ts">
  import { parseRequestKey } from '../../server/contract/request-keys.ts';
  import { address } from '../state/address.svelte.ts';
  import { Remote } from '../state/remote.svelte.ts';
  import { apiUrl } from '../state/routes.ts';
  import RouteTable from './RouteTable.svelte';
  import RouteView from './RouteView.svelte';
  import WaterfallView from './WaterfallView.svelte';

  const request = $derived(address.query.request);
  const { route, startMs } = $derived(parseRequestKey(request));
  const summary = new Remote(() => apiUrl('summary', { snapshot: address.query.snapshot }));
  const metrics = $derived(summary.value?.metrics.map(({ id }) => id) ?? []);

  // The link that led to another level is gone, and the keyboard would have to start again at the top of the page.
  let section: HTMLElement;
  let shown = address.query.request;
  $effect(() => {
    if (request !== shown && document.activeElement === document.body) section.focus();
    shown = request;
  });
</script>

<section class="view" aria-label="Requests" tabindex="-1" bind:this={section}>
  {#if startMs}
    {#key request}<WaterfallView {metrics} />{/key}
  {:else if route}
    {#key request}<RouteView {metrics} />{/key}
  {:else}
    <RouteTable />
  {/if}
</section>

<style>
  section {
    outline: none;
  }
</style>

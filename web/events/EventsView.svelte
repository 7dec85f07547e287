<script lang="ts">
  import Message from '../controls/Message.svelte';
  import { address } from '../state/address.svelte.ts';
  import { post } from '../state/api.ts';
  import { Remote } from '../state/remote.svelte.ts';
  import { apiUrl } from '../state/routes.ts';
  import { session } from '../state/session.svelte.ts';
  import EventDetail from './EventDetail.svelte';
  import EventList from './EventList.svelte';
  import EventTypes from './EventTypes.svelte';

  const snapshot = $derived(address.query.snapshot);
  // While it decodes, the server holds each answer back for a moment, so asking again at once is no burden.
  const status = new Remote(
    () => apiUrl('events/status', { snapshot }),
    (latest) => (latest?.state === 'decoding' ? 0 : ['new', 'writing'].includes(latest?.state ?? '') ? 400 : undefined),
  );
  const problem = $derived(status.problem ?? status.value?.problem);

  // A failure of these shows in the status that follows.
  const tell = (route: 'events/retry' | 'events/cancel'): Promise<void> =>
    post(apiUrl(route, { snapshot })).then(status.reload, status.reload);
</script>

{#snippet progress()}
  {#if status.value?.state === 'decoding'}
    <progress aria-label="Reading events" value={status.value.progress ?? 0}></progress>
    {#if session.isOwner}<button onclick={() => tell('events/cancel')}>Cancel</button>{/if}
  {/if}
{/snippet}

{#if status.value?.state === 'ready'}
  <div class={['view', 'events', address.query.event && 'with-detail']}>
    <EventTypes />
    <EventList />
    {#if address.query.event}<EventDetail />{/if}
  </div>
{:else if problem}
  <Message title="The events could not be listed" role="alert">
    <p>{problem.message}</p>
    {#if session.isOwner && status.value?.state === 'failed'}
      <button onclick={() => tell('events/retry')}>Retry</button>
    {/if}
  </Message>
{:else if status.value?.largeMb}
  <div class="view start">
    <p class="notice" role="status">This is the start of the trace. The rest is being read. {@render progress()}</p>
    <EventList wholeMb={status.value.largeMb} />
  </div>
{:else}
  <Message title="Reading every event…">{@render progress()}</Message>
{/if}

<style>
  progress {
    width: min(320px, 100%);
  }
  .events {
    display: grid;
    grid-template: minmax(0, 1fr) / clamp(270px, 22%, 380px) minmax(0, 1fr);
  }
  .events > :global(section) {
    min-width: 0;
  }
  .events > :global(:first-child) {
    grid-row: 1 / -1;
    border-right: 1px solid var(--line);
  }
  .with-detail {
    grid-template-rows: minmax(0, 1fr) minmax(0, 1fr);
  }
  /* The page scrolls here, and a list that loads more as it is scrolled would have no end. */
  @media (width < 1200px) {
    .events {
      display: flex;
    }
    .events > :global(:first-child) {
      --height: 170px;
      border-right: 0;
      border-bottom: 1px solid var(--line);
    }
    :is(.events, .start) > :global(section > .panel-body) {
      height: var(--height, clamp(240px, 45svh, 520px));
    }
  }
</style>

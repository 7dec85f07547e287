<script lang="ts">
  import type { Snippet } from 'svelte';
  import Message from '../controls/Message.svelte';
  import QueryLink from '../controls/QueryLink.svelte';
  import TopBar from '../shell/TopBar.svelte';
  import { address, freshQuery } from '../state/address.svelte.ts';
  import { post } from '../state/api.ts';
  import { apiUrl } from '../state/routes.ts';
  import { Remote } from '../state/remote.svelte.ts';
  import { session } from '../state/session.svelte.ts';

  interface Props {
    snapshot: string;
    /** The part of the URL that says which version of the file the link was made for. */
    versionName: 'version' | 'baseVersion';
    /** Shown once the snapshot is decoded, and made anew when its file changes. */
    children: Snippet;
  }
  let { snapshot, versionName, children }: Props = $props();

  // While it decodes, the server holds each answer back for a moment, so asking again at once is no burden.
  const status = new Remote(
    () => apiUrl('status', { snapshot }),
    (latest) => (latest?.state === 'decoding' ? 0 : latest?.state === 'writing' ? 400 : 1500),
  );
  const state = $derived(status.value?.state);
  const problem = $derived(status.problem ?? status.value?.problem);
  // What is on screen stays while the server is away, but not once the server says that the path names something else.
  const isOpen = $derived(state === 'ready' && !['not-found', 'usage'].includes(status.problem?.code ?? ''));
  const version = $derived(status.value?.version);
  const linkedVersion = $derived(address.query[versionName]);
  const acceptVersion = (): void => address.change({ [versionName]: version }, { replace: true, keepProblems: true });

  $effect(() => {
    if (state === 'ready' && !linkedVersion) acceptVersion();
  });

  // A failure of these shows in the status that follows.
  const tell = (route: 'retry' | 'cancel'): Promise<void> =>
    post(apiUrl(route, { snapshot })).then(status.reload, status.reload);
</script>

{#if isOpen}
  {#if linkedVersion && linkedVersion !== version}
    <p class="notice" role="status">
      {snapshot} has changed since this link was made, so the numbers may differ from what it showed then.
      <button class="plain link" onclick={acceptVersion}>Dismiss</button>
    </p>
  {/if}
  {#key status.value?.revision}{@render children()}{/key}
{:else}
  <TopBar title={snapshot} />
  <main>
    {#if problem}
      <Message title="This snapshot did not open" role="alert">
        <p>{problem.message}</p>
        {#if state !== 'unsupported' && session.isOwner}<button class="primary" onclick={() => tell('retry')}>
            Retry
          </button>{/if}
        <QueryLink to={freshQuery()}>All snapshots</QueryLink>
      </Message>
    {:else if state === 'writing'}
      <Message title="This file is still being written"><p>It opens by itself when it is complete.</p></Message>
    {:else}
      <Message title={state === 'decoding' ? 'Decoding…' : 'Opening…'}>
        {#if state === 'decoding'}
          <progress aria-label="Decoding" value={status.value?.progress ?? 0}></progress>
          {#if session.isOwner}<button onclick={() => tell('cancel')}>Cancel</button>{/if}
        {/if}
      </Message>
    {/if}
  </main>
{/if}

<style>
  main {
    padding-top: 18vh;
  }
  progress {
    width: min(320px, 100%);
  }
</style>

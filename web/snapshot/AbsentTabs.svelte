<script lang="ts">
  import Dialog from '../controls/Dialog.svelte';
  import QueryLink from '../controls/QueryLink.svelte';
  import { freshQuery } from '../state/address.svelte.ts';
  import type { Tab } from './tabs.ts';

  let { tabs }: { tabs: Tab[] } = $props();

  let isOpen = $state(false);
</script>

<button class="plain muted" title="Views that need another kind of recording" onclick={() => (isOpen = true)}>
  More…
</button>
{#if isOpen}
  <Dialog title="Other views" onclose={() => (isOpen = false)}>
    <p class="muted why">
      These need another kind of recording. They are behind Diagnose, on the <QueryLink to={freshQuery({})}>
        list of snapshots
      </QueryLink>.
    </p>
    <dl>
      {#each tabs as { id, label, whenAbsent } (id)}
        {#if whenAbsent}
          <dt>{label}</dt>
          <dd>
            {whenAbsent.shows}.
            <p class="muted">
              There, choose “{whenAbsent.choice}”, or run <code>dotflame {whenAbsent.command} -n NAME</code>
            </p>
          </dd>
        {/if}
      {/each}
    </dl>
  </Dialog>
{/if}

<style>
  button.plain {
    align-self: center;
    padding: 0 7px;
    color: var(--muted);
    font-size: inherit;
  }
  .why {
    margin-bottom: 12px;
    white-space: normal;
  }
  dl {
    display: grid;
    grid-template-columns: auto 1fr;
    gap: 12px 16px;
    margin: 0;
    white-space: normal;
  }
  dt {
    font-weight: 600;
  }
  dd {
    margin: 0;
  }
  code {
    white-space: nowrap;
  }
  @media (width < 520px) {
    dl {
      grid-template-columns: 1fr;
      gap: 4px;
    }
  }
</style>

<script lang="ts">
  import type { Snippet } from 'svelte';
  import { nameMerged, splitMerged } from '../../server/contract/merged.ts';
  import QueryLink from '../controls/QueryLink.svelte';
  import { freshQuery } from '../state/address.svelte.ts';
  import logo from './logo.svg';
  import ShareButton from './ShareButton.svelte';
  import { theme } from './theme.svelte.ts';

  interface Props {
    title: string;
    details?: Snippet;
    actions?: Snippet;
    isShareable?: boolean;
  }
  let { title: whole, details, actions, isShareable = true }: Props = $props();

  const title = $derived(nameMerged(whole));
  const nameStart = $derived(title.lastIndexOf('/') + 1);

  theme.restore();
</script>

<header>
  <QueryLink to={freshQuery()} class="home" title="All snapshots">
    <img src={logo} alt="" width="18" height="18" />dotflame
  </QueryLink>
  <span class="slash muted" aria-hidden="true">/</span>
  <h1 title={splitMerged(whole).join('\n')}>
    <span class="folder truncate">{title.slice(0, nameStart)}</span><span class="truncate">
      {title.slice(nameStart)}
    </span>
  </h1>
  <div class="details truncate muted">{@render details?.()}</div>
  {@render actions?.()}
  {#if isShareable}<ShareButton />{/if}
  <button onclick={theme.toggle} aria-label="Switch between light and dark" title="Light or dark">◐</button>
</header>

<style>
  header {
    display: flex;
    align-items: center;
    gap: 8px;
    flex: none;
    height: 42px;
    padding: 0 10px;
    background: var(--panel);
    border-bottom: 1px solid var(--line);
  }
  header :global(.home) {
    display: flex;
    align-items: center;
    gap: 6px;
    color: inherit;
    font-weight: 700;
    text-decoration: none;
  }
  h1 {
    display: flex;
    flex: 0 1 auto;
    min-width: 0;
    max-width: 40%;
  }
  /* When space is short the folder goes first. */
  .folder {
    flex-shrink: 10000;
    color: var(--muted);
  }
  .details {
    flex: 1;
    margin-left: 4px;
  }
  /* The details get a line of their own, since a finger cannot call up their tooltip. */
  @media (width < 1000px) {
    header {
      flex-wrap: wrap;
      gap: 4px 6px;
      height: auto;
      padding-block: 7px;
    }
    h1 {
      flex: 1 1 0;
      max-width: none;
    }
    .details {
      flex: 0 0 100%;
      order: 1;
      margin: 0;
      font-size: 12px;
      white-space: normal;
      overflow-wrap: anywhere;
    }
    .details:empty {
      display: none;
    }
  }
  @media (width < 520px) {
    header :global(.home) {
      margin-right: auto;
      font-size: 0;
    }
    .slash {
      display: none;
    }
    h1 {
      flex-basis: 100%;
      order: 1;
    }
  }
</style>

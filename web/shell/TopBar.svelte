<script lang="ts">
  import type { Snippet } from 'svelte';
  import QueryLink from '../controls/QueryLink.svelte';
  import { freshQuery } from '../state/address.svelte.ts';
  import logo from './logo.svg';
  import ShareButton from './ShareButton.svelte';
  import { restoreTheme, toggleTheme } from './theme.ts';

  let { title, details, actions }: { title: string; details?: Snippet; actions?: Snippet } = $props();

  restoreTheme();
</script>

<header>
  <QueryLink to={freshQuery()} class="home" title="All snapshots">
    <img src={logo} alt="" width="18" height="18" />dotflame
  </QueryLink>
  <span class="muted" aria-hidden="true">/</span>
  <h1 class="truncate" {title}>{title}</h1>
  <div class="details truncate muted">{@render details?.()}</div>
  {@render actions?.()}
  <ShareButton />
  <button onclick={toggleTheme} aria-label="Switch between light and dark" title="Light or dark">◐</button>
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
    flex: 0 1 auto;
    max-width: 34%;
  }
  .details {
    flex: 1;
    margin-left: 4px;
  }
</style>

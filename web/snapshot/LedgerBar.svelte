<script lang="ts">
  import { formatShare, formatValue } from '../../server/contract/format.ts';
  import { mechanisms } from '../../server/contract/mechanisms.ts';
  import type { Query } from '../../server/contract/query.ts';
  import type { Ledger } from '../../server/contract/schemas/diagnosis.ts';
  import QueryLink from '../controls/QueryLink.svelte';

  let { ledger, viewOf }: { ledger: Ledger; viewOf: (query: string) => Query } = $props();

  /** A narrower part has no room for a word, and is no stop for the keyboard. */
  const leastLabelled = 0.03;
</script>

<nav aria-label="Where it went">
  <span class="muted">{formatValue(ledger.total, ledger.unit)} {ledger.label}</span>
  <div>
    {#each ledger.parts as { mechanism, owner, amount, query }, index (index)}
      {const { label, hue } = $derived(mechanisms[mechanism])}
      {const share = $derived(amount / ledger.total)}
      {const text = $derived(`${formatShare(share)} ${label}${owner ? `: ${owner}` : ''}`)}
      <QueryLink
        to={viewOf(query)}
        title="{text} ({formatValue(amount, ledger.unit)})"
        aria-label={text}
        tabindex={share < leastLabelled ? -1 : undefined}
        style="width: {100 * share}%; --hue: {hue ?? 220}; --saturation: {hue === undefined ? 0.1 : 1}"
      >
        {#if share >= leastLabelled}<span>{text}</span>{/if}
      </QueryLink>
    {/each}
  </div>
</nav>

<style>
  nav {
    display: flex;
    gap: 10px;
    margin: 3px 0 2px;
    line-height: 24px;
    white-space: nowrap;
  }
  div {
    display: flex;
    flex: 1;
    min-width: 0;
    overflow: hidden;
    border-radius: 3px;
  }
  div :global(a) {
    overflow: hidden;
    background: light-dark(
      hsl(var(--hue) calc(var(--saturation) * 75%) 78%),
      hsl(var(--hue) calc(var(--saturation) * 50%) 27%)
    );
    box-shadow: inset -1px 0 var(--panel);
    color: var(--text);
    font-size: 12px;
    text-decoration: none;
    text-overflow: ellipsis;
    outline-offset: -2px;
  }
  div :global(a:hover) {
    text-decoration: underline;
  }
  div span {
    margin-left: 5px;
  }
</style>

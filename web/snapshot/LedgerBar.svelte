<script lang="ts">
  import { formatShare, formatValue } from '../../server/contract/format.ts';
  import { mechanisms } from '../../server/contract/mechanisms.ts';
  import type { Query } from '../../server/contract/query.ts';
  import type { Ledger } from '../../server/contract/schemas/diagnosis.ts';
  import QueryLink from '../controls/QueryLink.svelte';

  interface Props {
    ledger: Ledger;
    /** Without it, the parts are no links. */
    viewOf?: (query: string) => Query;
    /** Lists the parts that are too narrow to click. */
    isExpanded: boolean;
  }
  let { ledger, viewOf, isExpanded }: Props = $props();

  const [leastWide, leastListed] = [0.03, 0.005];
  const parts = $derived(
    ledger.parts.map(({ mechanism, owner, amount, query }) => {
      const [{ label, hue }, share] = [mechanisms[mechanism], amount / ledger.total];
      const text = `${formatShare(share)} ${label}${owner ? `: ${owner}` : ''}`;
      // Where there is room for only one piece, it is the one that tells the part from the others.
      const isByOwner = ledger.parts.some(
        (each) =>
          each.mechanism === mechanism && each.owner && each.owner !== owner && each.amount >= leastWide * ledger.total,
      );
      return {
        share,
        hue,
        text,
        spare: isByOwner && owner ? 1 : 2,
        pieces: [
          `${formatShare(share)} `,
          ...(!owner ? [label] : isByOwner ? [`${label}: `, owner] : [label, `: ${owner}`]),
        ],
        query,
        title: `${text} (${formatValue(amount, ledger.unit)})`,
      };
    }),
  );
  const narrow = $derived(parts.filter(({ share }) => share < leastWide));
  const narrowShare = $derived(narrow.reduce((sum, { share }) => sum + share, 0));
</script>

{#snippet label(pieces: string[], spare: number)}{#each pieces as piece, index (index)}<span
      class={{ spare: index === spare }}
    >
      <bdi>{piece}</bdi>
    </span>{/each}{/snippet}

<svelte:element this={viewOf ? 'nav' : 'figure'} class="ledger" aria-label={viewOf ? 'Where it went' : ledger.label}>
  <span class="muted">{formatValue(ledger.total, ledger.unit)} {ledger.label}</span>
  <div>
    {#each parts.filter(({ share }) => share >= leastWide) as { share, hue, pieces, spare, query, title }, index (index)}
      {const style = $derived(
        `width: ${100 * share}%; --hue: ${hue ?? 220}; --saturation: ${hue === undefined ? 0.1 : 1}`,
      )}
      {#if viewOf}
        <QueryLink to={viewOf(query)} {title} {style}>{@render label(pieces, spare)}</QueryLink>
      {:else}
        <b {title} {style}>{@render label(pieces, spare)}</b>
      {/if}
    {/each}
    <i
      style:width="{100 * narrowShare}%"
      title="{formatShare(narrowShare)} in smaller parts{viewOf ? ', which More lists' : ''}"
    ></i>
  </div>
  {#if isExpanded && viewOf}
    <p>
      {#each narrow.filter(({ share }) => share >= leastListed) as { text, query, title }, index (index)}<QueryLink
          to={viewOf(query)}
          {title}
        >
          {text}
        </QueryLink>{/each}
    </p>
  {/if}
</svelte:element>

<style>
  .ledger {
    display: flex;
    flex-wrap: wrap;
    gap: 0 10px;
    margin: 3px 0 2px;
    line-height: 24px;
  }
  div {
    display: flex;
    flex: 1 1 240px;
    min-width: 0;
    white-space: nowrap;
    overflow: hidden;
    border-radius: 3px;
  }
  div :global(a),
  b {
    display: flex;
    container-type: inline-size;
    overflow: hidden;
    background: light-dark(
      hsl(var(--hue) calc(var(--saturation) * 75%) 78%),
      hsl(var(--hue) calc(var(--saturation) * 50%) 27%)
    );
    box-shadow: inset -1px 0 var(--panel);
    color: var(--text);
    font-size: 12px;
    font-weight: inherit;
    text-decoration: none;
    outline-offset: -2px;
  }
  div :global(a:hover) {
    text-decoration: underline;
  }
  i {
    background: var(--raised);
  }
  p {
    display: flex;
    flex-wrap: wrap;
    gap: 0 14px;
    width: 100%;
    font-size: 12px;
    overflow-wrap: anywhere;
  }
  div span {
    overflow: hidden;
    white-space: pre;
    text-overflow: ellipsis;
  }
  div span:first-child {
    flex: none;
    margin-left: 5px;
  }
  div span.spare {
    flex-shrink: 1e6;
    min-width: 2em;
  }
  div span:nth-child(3) {
    direction: rtl;
  }
  /* It stays in the link's name. */
  @container (width < 220px) {
    div span.spare {
      width: 0;
      min-width: 0;
    }
  }
  @container (width < 42px) {
    div span:first-child {
      width: 0;
    }
  }
  @container (width < 90px) {
    div span:not(:first-child) {
      width: 0;
    }
  }
</style>

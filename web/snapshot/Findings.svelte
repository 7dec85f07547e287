<script lang="ts">
  import { formatPlace } from '../../server/contract/place.ts';
  import { parseQuery, type Query } from '../../server/contract/query.ts';
  import type { Finding, Ledger } from '../../server/contract/schemas/diagnosis.ts';
  import QueryLink from '../controls/QueryLink.svelte';
  import LedgerBar from './LedgerBar.svelte';
  import { address } from '../state/address.svelte.ts';
  import type { Remote } from '../state/remote.svelte.ts';

  interface Props {
    snapshot: string;
    remote: Remote<{ findings: Finding[] }>;
    warnings: string[];
    ledger?: Ledger;
  }
  let { snapshot, remote, warnings, ledger }: Props = $props();

  const findings = $derived(remote.value?.findings ?? []);

  const shownAtFirst = { findings: 3, warnings: 2 };
  let isExpanded = $state(false);
  const hiddenCount = $derived(
    Math.max(0, findings.length - shownAtFirst.findings) + Math.max(0, warnings.length - shownAtFirst.warnings),
  );
  const viewOf = (query: string): Query => ({
    ...parseQuery(new URLSearchParams(query)),
    snapshot,
    version: address.query.version,
  });
  const lineClass = $derived(isExpanded ? '' : 'truncate');
</script>

<section class="panel" aria-label="Findings" aria-busy={remote.isLoading}>
  <div>
    {#if ledger?.total}<LedgerBar {ledger} {viewOf} {isExpanded} />{/if}
    <ol>
      {#each isExpanded ? findings : findings.slice(0, shownAtFirst.findings) as { title, advice, query, isUncertain, sourceQuery, file, line, consequences }, index (index)}
        <li>
          <span class={['rank', isUncertain && 'uncertain']}>{isUncertain ? '?' : index + 1}</span>
          {#if isUncertain}<span class="muted">Uncertain:</span>{/if}
          <QueryLink to={viewOf(query)}>{title}</QueryLink>
          {#if sourceQuery}<QueryLink to={viewOf(sourceQuery)} class="place">
              {formatPlace({ file, line })}
            </QueryLink>{/if}
          <span class="muted">{advice}</span>
          {#if consequences.length && (isExpanded || !index)}
            <p class="consequences muted">
              {#each consequences as each, at (at)}<QueryLink to={viewOf(each.query)}>
                  ↳ {each.title}
                </QueryLink>{/each}
            </p>
          {/if}
        </li>
      {/each}
    </ol>
    {#if !findings.length && !remote.value}
      <p class="muted">{remote.problem?.message ?? 'Looking for causes…'}</p>
    {/if}
    {#each (isExpanded || !findings.length ? ledger?.unmeasured : undefined) ?? [] as { text, query } (text)}
      <p class="muted">
        {text}
        {#if query !== undefined}<QueryLink to={viewOf(query)}>See where</QueryLink>{/if}
      </p>
    {/each}
    {#each isExpanded ? warnings : warnings.slice(0, shownAtFirst.warnings) as message, index (index)}
      <p class="warning {lineClass}" title={message}>
        <span class="rank" aria-label="Warning" role="img">!</span>
        {message}
      </p>
    {/each}
  </div>
  {#if findings.length || warnings.length || ledger?.total}
    <button class="plain link" aria-expanded={isExpanded} onclick={() => (isExpanded = !isExpanded)}>
      {isExpanded ? 'Less' : hiddenCount ? `${hiddenCount} more` : 'More'}
    </button>
  {/if}
</section>

<style>
  section {
    flex: none;
    flex-direction: row;
    align-items: start;
    gap: 10px;
    max-height: 36vh;
    padding: 3px 10px;
    overflow: auto;
    line-height: 24px;
  }
  div {
    flex: 1;
    min-width: 0;
  }
  ol {
    margin: 0;
    padding: 0;
    list-style: none;
  }
  li :global(a) {
    margin-right: 6px;
    color: var(--text);
    font-weight: 600;
    text-decoration-color: var(--accent);
    text-underline-offset: 3px;
  }
  li :global(a.place) {
    color: var(--accent);
    font-weight: 400;
  }
  li {
    padding: 2px 0 2px 24px;
    line-height: 19px;
    text-indent: -24px;
    overflow-wrap: anywhere;
  }
  .consequences {
    text-indent: 0;
  }
  .consequences :global(a) {
    margin-right: 14px;
    color: inherit;
    font-weight: 400;
    text-decoration-color: transparent;
  }
  .rank {
    text-indent: 0;
    display: inline-block;
    width: 16px;
    margin-right: 4px;
    border-radius: 8px;
    background: var(--accent);
    color: var(--on-accent);
    font-size: 11px;
    font-weight: 700;
    line-height: 16px;
    text-align: center;
  }
  .uncertain {
    background: var(--muted);
  }
  .warning {
    color: var(--warning);
  }
  .warning .rank {
    background: var(--warning);
  }
  @media (width < 1000px) {
    section {
      max-height: none;
      line-height: 20px;
    }
    li,
    p {
      padding-block: 2px;
      overflow-wrap: anywhere;
    }
  }
</style>

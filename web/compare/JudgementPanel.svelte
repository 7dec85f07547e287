<script lang="ts">
  import { formatChange } from '../../server/contract/format-change.ts';
  import { labelOfChange } from '../../server/contract/judgement-lines.ts';
  import { filterNames, parseQuery, pickQuery, type Query } from '../../server/contract/query.ts';
  import { splitMerged } from '../../server/contract/merged.ts';
  import type { Judgement } from '../../server/contract/schemas/comparison.ts';
  import { formatPlace } from '../../server/contract/place.ts';
  import QueryLink from '../controls/QueryLink.svelte';
  import { address } from '../state/address.svelte.ts';
  import { Remote } from '../state/remote.svelte.ts';
  import { apiUrl } from '../state/routes.ts';

  let { memoryChange }: { memoryChange?: string } = $props();

  const remote = new Remote(() =>
    apiUrl('compare/judgement', pickQuery(address.query, [...filterNames, 'base', 'scale'])),
  );
  let isExpanded = $state(false);
  const shownAtFirst = 3;

  /** Only the parts that it names, so that the comparison and its filters stay. */
  function changesOf(link: string): Partial<Query> {
    const parameters = new URLSearchParams(link);
    return { ...pickQuery(parseQuery(parameters), [...parameters.keys()] as (keyof Query)[]), path: [] };
  }

  type Finding = Judgement['findings'][number];

  function inOneSide({ change }: Finding, link: string): Query {
    const [snapshot] = splitMerged(change === 'gone' ? address.query.base : address.query.snapshot);
    return { ...parseQuery(new URLSearchParams(link)), snapshot };
  }

  /** A leak is shown within the comparison. Any other finding is of one side. */
  const viewOf = (finding: Finding): Partial<Query> =>
    finding.type ? changesOf(finding.query) : inOneSide(finding, finding.query);
</script>

<section class="panel" aria-label="Verdict" aria-busy={remote.isLoading}>
  {#if remote.value && !remote.problem}
    {const judgement = $derived(remote.value)}
    {const { outcome, sentence, change, causes, findings, doubts, warnings } = $derived(judgement)}
    {const real = $derived(causes.filter(({ isNoise }) => !isNoise))}
    {const moved = $derived(findings.filter((each) => each.change !== 'unchanged'))}
    <div>
      <p class="sentence {outcome}" role="status">{sentence.split(/ The causes? (?:is|are) /)[0]}</p>
      {#each [...doubts, ...warnings] as text (text)}<p class="warning">{text}</p>{/each}
      <ul aria-label="Causes">
        {#each isExpanded ? causes : real.slice(0, shownAtFirst) as { text, amount, query, isNoise }, index (index)}
          <li class={{ muted: isNoise }}>
            <span class={['mark', !isNoise && (amount > 0 ? 'slower' : 'faster')]}>
              {formatChange(0, amount, change)}
            </span>
            <span>
              {#if query}<QueryLink to={changesOf(query)}>{text}</QueryLink>{:else}{text}{/if}
            </span>
          </li>
        {/each}
      </ul>
      <ul aria-label="Findings">
        {#each isExpanded ? findings : moved.slice(0, shownAtFirst) as finding, index (index)}
          <li>
            <span class="mark muted">{labelOfChange(finding, judgement)}</span>
            <span>
              {#if finding.isUncertain}<span class="muted">Uncertain:</span>{/if}
              <QueryLink to={viewOf(finding)}>{finding.title}</QueryLink>
              {#if finding.sourceQuery}<QueryLink to={inOneSide(finding, finding.sourceQuery)}>
                  {formatPlace(finding)}
                </QueryLink>{/if}
              {#if finding.change === 'new'}<span class="muted">{finding.advice}</span>{/if}
            </span>
          </li>
        {/each}
      </ul>
      {#if judgement.wallClock && (isExpanded || !real.length)}<p class="muted">{judgement.wallClock}</p>{/if}
      {#if memoryChange && (isExpanded || change.unit === 'bytes')}<p class="muted">{memoryChange}</p>{/if}
    </div>
    <button class="plain link" aria-expanded={isExpanded} onclick={() => (isExpanded = !isExpanded)}>
      {isExpanded ? 'Less' : 'More'}
    </button>
  {:else}
    <p class="muted" role={remote.problem && 'alert'}>{remote.problem?.message ?? 'Comparing…'}</p>
  {/if}
</section>

<style>
  section {
    flex: none;
    flex-direction: row;
    align-items: start;
    gap: 10px;
    max-height: 36vh;
    padding: 5px 10px;
    overflow: auto;
    line-height: 20px;
    overflow-wrap: anywhere;
  }
  div {
    flex: 1;
    min-width: 0;
  }
  button {
    min-height: 24px;
  }
  .sentence {
    margin-bottom: 2px;
    padding: 2px 0 2px 8px;
    border-left: 4px solid var(--tint, var(--muted));
    font-size: 14px;
    font-weight: 600;
  }
  .slower {
    --tint: var(--grew);
  }
  .faster {
    --tint: var(--shrank);
  }
  .unclear {
    --tint: var(--warning);
  }
  .warning {
    color: var(--warning);
  }
  ul {
    margin: 0;
    padding: 0;
    list-style: none;
  }
  li {
    display: flex;
    align-items: start;
    gap: 8px;
    padding-block: 2px;
  }
  li :global(a) {
    margin-right: 6px;
    color: var(--text);
    text-decoration-color: var(--accent);
    text-underline-offset: 3px;
  }
  .mark {
    flex: none;
    min-width: 78px;
    padding: 0 4px;
    border-radius: 3px;
    background: color-mix(in oklab, var(--tint, transparent) 50%, transparent);
    font-variant-numeric: tabular-nums;
    text-align: right;
  }
  @media (width < 1000px) {
    section {
      max-height: none;
    }
  }
</style>

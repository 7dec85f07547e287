<script lang="ts">
  import { caseExtension, describeImpact, describeNoCause, describeStep } from '../../server/contract/case-wording.ts';
  import { formatMs } from '../../server/contract/format.ts';
  import { formatPlace } from '../../server/contract/place.ts';
  import { parseQuery, type Query } from '../../server/contract/query.ts';
  import QueryLink from '../controls/QueryLink.svelte';
  import RemoteContent from '../controls/RemoteContent.svelte';
  import TopBar from '../shell/TopBar.svelte';
  import { freshQuery } from '../state/address.svelte.ts';
  import { Remote } from '../state/remote.svelte.ts';
  import { apiUrl } from '../state/routes.ts';
  import { session } from '../state/session.svelte.ts';
  import CaseSource from './CaseSource.svelte';
  import CheckFix from './CheckFix.svelte';

  let { snapshot }: { snapshot: string } = $props();

  const remote = new Remote(() => apiUrl('case', { snapshot }));
  // An archive that was unpacked has its captures beside its case.json.
  const folder = $derived(snapshot.replace(/(^|\/)[^/]*\.json$|$/i, (all, slash) => (all ? slash : '/')));
  const viewOf = (file: string, query = '', base?: string): Query => ({
    ...parseQuery(new URLSearchParams(query), () => {}),
    snapshot: folder + file,
    base: base ? folder + base : '',
  });
</script>

<TopBar title={snapshot}>
  {#snippet details()}{#if remote.value}
      {const { program, takenAt, durationMs } = $derived(remote.value)}
      {[program, `diagnosed ${new Date(takenAt).toLocaleString()} in ${formatMs(durationMs)}`]
        .filter(Boolean)
        .join(' · ')}
    {/if}{/snippet}
  {#snippet actions()}
    {#if session.isOwner && remote.value?.findings.length}<CheckFix {snapshot} program={remote.value.program} />{/if}
  {/snippet}
</TopBar>

<main>
  <RemoteContent {remote}>
    {#snippet children(result)}
      {const [cause, ...others] = $derived(result.findings)}
      {#if result.check}<p class={['panel', 'check', result.check.outcome]} role="status">
          {result.check.text}
          {#if result.check.of?.endsWith(caseExtension)}<QueryLink
              to={freshQuery({ snapshot, base: snapshot.replace(/[^/]*$/, '') + result.check.of })}
            >
              Compare before and after
            </QueryLink>{/if}
        </p>{/if}
      <section class="panel" aria-label="Cause">
        {#if !cause}<h2>{describeNoCause(result)}</h2>{:else}
          {#if cause.isUncertain}<p class="muted">{describeNoCause(result)}</p>{/if}
          <h2>{cause.title}</h2>
          <p>{cause.advice}</p>
          <dl>
            <dt>Impact</dt>
            <dd>{describeImpact(cause)}</dd>
            {#each cause.consequences as { title, query, snapshot }, index (index)}
              <dt>Effect</dt>
              <dd><QueryLink to={viewOf(snapshot ?? cause.snapshot, query)}>{title}</QueryLink></dd>
            {/each}
            <dt>Evidence</dt>
            <dd>
              {#if cause.base}<QueryLink to={viewOf(cause.snapshot, '', cause.base)}>Compare the two</QueryLink> ·{/if}
              <QueryLink to={viewOf(cause.snapshot, cause.query)}>
                Open the {cause.base ? 'later ' : ''}{cause.snapshot.replace(/^\d+-|\..*/g, '')}
              </QueryLink>
            </dd>
            {#if cause.sourceQuery && cause.line}
              <dt>Source</dt>
              <dd>
                {#if cause.sourceQuery === cause.query}{formatPlace(cause)}{:else}
                  {const source = $derived(viewOf(cause.sourceSnapshot ?? cause.snapshot, cause.sourceQuery))}
                  <QueryLink to={source}>{formatPlace(cause)}</QueryLink>
                  <CaseSource query={source} line={cause.line} />
                {/if}
              </dd>
            {/if}
          </dl>
        {/if}
      </section>
      <section class="panel" aria-label="What else">
        <dl>
          {#each others as { title, isUncertain, snapshot, query }, index (index)}
            <dt>{isUncertain ? 'Uncertain' : 'Also'}</dt>
            <dd><QueryLink to={viewOf(snapshot, query)}>{title}</QueryLink></dd>
          {/each}
          {#if result.ruledOut.length}<dt>Ruled out</dt>
            <dd>{result.ruledOut.join('; ')}</dd>{/if}
          <dt>Not seen</dt>
          <dd>
            {#each result.unseen as text, index (index)}<p>{text}</p>{/each}
          </dd>
          <dt>Steps</dt>
          <dd>
            {#each result.steps as step, index (index)}
              {#if step.file}<p>
                  <QueryLink to={viewOf(step.file)}>{describeStep(step)}</QueryLink>
                  <span class="muted">{step.why}</span>
                </p>{/if}
            {/each}
          </dd>
        </dl>
      </section>
    {/snippet}
  </RemoteContent>
</main>

<style>
  main {
    display: block;
    padding: 4px max(12px, 50% - 480px) 16px;
    overflow: auto;
    overflow-wrap: anywhere;
  }
  .panel {
    gap: 8px;
    margin-top: 12px;
    padding: 14px 18px;
    line-height: 1.5;
  }
  h2 {
    font-size: 19px;
    line-height: 1.35;
    white-space: normal;
  }
  .check {
    border-left: 4px solid var(--muted);
    font-size: 15px;
  }
  .gone {
    border-left-color: light-dark(#1a7f37, #3fb950);
  }
  .remains {
    border-left-color: light-dark(#c2410c, #f0883e);
  }
  dl {
    display: grid;
    grid-template-columns: 80px minmax(0, 1fr);
    gap: 6px 12px;
    margin: 0;
  }
  dt {
    color: var(--muted);
  }
  dd {
    margin: 0;
  }
</style>

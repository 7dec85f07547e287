<script lang="ts">
  import { formatCount, plural } from '../../server/contract/format.ts';
  import { pickQuery } from '../../server/contract/query.ts';
  import type { Hang } from '../../server/contract/schemas/stacks.ts';
  import {
    describeChain,
    describeCrash,
    describeException,
    describeFailure,
    describeHang,
    describeStep,
    describeSteps,
    describeGroup,
    describeLocks,
    describeNoChains,
    nameThread,
  } from '../../server/contract/stack-wording.ts';
  import LeftOut from '../controls/LeftOut.svelte';
  import QueryLink from '../controls/QueryLink.svelte';
  import RemoteContent from '../controls/RemoteContent.svelte';
  import { address } from '../state/address.svelte.ts';
  import { Remote } from '../state/remote.svelte.ts';
  import { apiUrl } from '../state/routes.ts';
  import Stack from './Stack.svelte';

  const openAtFirst = 4;
  const remote = new Remote(() => apiUrl('stacks', pickQuery(address.query, ['snapshot', 'mine', 'notMine'])));

  function unlistedWaits({ steps, behind, waiting, totalBehind }: Hang): number {
    const all = waiting.threads + waiting.calls + totalBehind.threads + totalBehind.calls;
    return [...steps, ...behind].reduce((left, { who }) => left - who.count, all);
  }
</script>

{#snippet message(object: string | undefined, isPartial: boolean)}
  {#if object && !isPartial}<QueryLink to={{ view: 'objects', object }}>Its message and fields</QueryLink>{/if}
{/snippet}

<div class="view" aria-busy={remote.isLoading}>
  <!-- svelte-ignore a11y_no_noninteractive_tabindex -->
  <div class="panel-body" tabindex="0" role="group" aria-label="Stacks">
    <RemoteContent {remote}>
      {#snippet children(stacks)}
        {@const { threadCount, crash, hangs, hangCount, groups, groupCount, awaiting, chainCount } = stacks}
        <div class="parts">
          {#if crash}
            <section class="cause fatal" aria-label="Crash">
              <h2>{describeCrash(crash)}</h2>
              {#each crash.exceptions as exception, index (index)}
                <Stack title={describeException(exception, index)} stack={exception} isOpen={index < openAtFirst}>
                  {@render message(exception.address, stacks.isPartial)}
                </Stack>
              {/each}
            </section>
          {/if}
          {#each hangs as hang, index (index)}
            <section
              class={['cause', hang.isDeadlock && 'fatal']}
              aria-label="{hang.isDeadlock ? 'Deadlock' : 'Queue'} {index + 1}"
            >
              <h2>{describeHang(hang)}</h2>
              <ol>
                {#each describeSteps(hang) as step, at (at)}<li>{step}.</li>{/each}
              </ol>
              {#each hang.behind as step, at (at)}<p class="muted">↳ {describeStep(step)}.</p>{/each}
              <LeftOut count={unlistedWaits(hang)} noun="other wait" />
            </section>
          {/each}
          <LeftOut count={hangCount - hangs.length} noun="smaller hang" />
          {#if stacks.failures.length}
            <section class="cause" aria-label="Failed work">
              <h2>Failed work</h2>
              {#each stacks.failures as failure, index (index)}
                <Stack title={describeFailure(failure)} stack={failure} isOpen={!index}>
                  {@render message(failure.address, stacks.isPartial)}
                </Stack>
              {/each}
            </section>
          {/if}
          <section aria-label="Threads">
            <h2>{plural(threadCount, 'thread')}</h2>
            {#each groups as group, index (index)}
              <Stack title={describeGroup(group)} stack={group} isOpen={index < openAtFirst && group.state !== 'idle'}>
                {#if group.threadCount > 1}
                  <p class="muted">
                    {group.threads.map(nameThread).join(', ')}{group.threadCount > group.threads.length
                      ? ' and more'
                      : ''}
                  </p>
                {/if}
                <p>{describeLocks(group, stacks.isPartial)}</p>
              </Stack>
            {/each}
            {#if groupCount > groups.length}<p class="muted">
                {formatCount(groupCount - groups.length)} more stacks are in the flame graph.
              </p>{/if}
          </section>
          <section aria-label="Pending async methods">
            <h2>Pending async methods</h2>
            {#each awaiting as chain, index (index)}
              <Stack
                title={describeChain(chain)}
                stack={chain}
                isOpen={index < openAtFirst && chain.hasUserCode && chain.state !== 'idle'}
              />
            {:else}
              <p class="muted">{describeNoChains(stacks)}</p>
            {/each}
            {#if chainCount > awaiting.length}<p class="muted">
                {formatCount(chainCount - awaiting.length)} more chains are in the flame graph.
              </p>{/if}
          </section>
        </div>
      {/snippet}
    </RemoteContent>
  </div>
</div>

<style>
  .parts {
    display: flex;
    flex-wrap: wrap;
    gap: 14px 32px;
    padding: 12px 16px;
  }
  section {
    flex: 1 1 420px;
    min-width: 0;
    overflow-wrap: anywhere;
  }
  h2 {
    margin-bottom: 6px;
  }
  .cause {
    flex-basis: 100%;
    padding: 8px 12px;
    border-left: 3px solid var(--line);
  }
  .cause ol {
    margin: 0;
  }
  .fatal {
    border-color: var(--accent);
    background: var(--accent-wash);
  }
</style>

<script lang="ts">
  import { formatValue } from '../../server/contract/format.ts';
  import { filterNames, pickQuery, type Query } from '../../server/contract/query.ts';
  import type { States } from '../../server/contract/schemas/basics.ts';
  import { statesToShow, totalOfStates } from '../../server/contract/states.ts';
  import MoreRows from '../controls/MoreRows.svelte';
  import RemoteContent from '../controls/RemoteContent.svelte';
  import { rowKeys } from '../controls/row-keys.ts';
  import QueryLink from '../controls/QueryLink.svelte';
  import { toggled } from '../state/actions.ts';
  import { address } from '../state/address.svelte.ts';
  import { apiUrl } from '../state/routes.ts';
  import { PagedRows } from '../state/paged-rows.svelte.ts';

  let { inferred }: { inferred?: boolean } = $props();

  const paged = new PagedRows((page) =>
    apiUrl('threads', { ...pickQuery(address.query, filterNames), thread: [], inferred }, page),
  );
  const longest = $derived(paged.rows.reduce((most, { states }) => Math.max(most, totalOfStates(states)), 0));
  const shownStates = $derived(statesToShow(...paged.rows.map(({ states }) => states)));

  /** The chosen state if the thread has time in it, else the most telling one in which it has. */
  function stateToOpen(states: States): Query['state'] {
    const { state } = address.query;
    if (state === 'all') return state;
    return (
      ([state, 'running', 'blocked', 'unknown', 'preempted', 'idle'] as const).find((each) => states[each] > 0) ?? state
    );
  }
</script>

<section class="view" aria-label="Threads" aria-busy={paged.first.isLoading}>
  <div class="panel-head">
    <span class="muted truncate spacer">Tick any set; none means all. A name opens that thread's graph.</span>
    {#if address.query.thread.length}<button onclick={() => address.change({ thread: [] })}>All threads</button>{/if}
  </div>
  <div class="panel-body">
    <RemoteContent remote={paged.first}>
      {#snippet children({ metricInfo, unit })}
        <table {@attach rowKeys}>
          <thead>
            <tr>
              <th scope="col">Thread</th>
              {#if metricInfo.hasStates}
                <th scope="col" style:width="20%">Thread time</th>
                {#each shownStates as state (state)}<th scope="col" class="number state" style:width="84px">
                    {state}
                  </th>{/each}
              {:else}
                <th scope="col" class="number" style:width="190px">{metricInfo.label}</th>
              {/if}
            </tr>
          </thead>
          <tbody>
            {#each paged.rows as { id, name, total, states, waitsIn }, index (id)}
              <tr>
                <td>
                  <div class="thread">
                    <input
                      type="checkbox"
                      data-row
                      tabindex={index ? -1 : 0}
                      aria-label="{name} {id}"
                      checked={address.query.thread.includes(id)}
                      onchange={() => address.change({ thread: toggled(address.query.thread, id) })}
                    />
                    <QueryLink
                      to={{ thread: [id], view: 'flame', path: [], state: stateToOpen(states) }}
                      class="truncate"
                      title={name}
                    >
                      {name}
                    </QueryLink>
                    <span class="muted">{name.endsWith(id) ? '' : id}</span>
                  </div>
                  {#if waitsIn && metricInfo.hasStates}<div class="waits muted truncate" title={waitsIn}>
                      waits in {waitsIn}
                    </div>{/if}
                </td>
                {#if metricInfo.hasStates}
                  <td>
                    <div class="bar">
                      {#each shownStates as state (state)}<i
                          style:width="{(100 * states[state]) / longest}%"
                          style:background="var(--{state})"
                        ></i>{/each}
                    </div>
                  </td>
                  {#each shownStates as state (state)}<td class={['number', state !== 'running' && 'muted']}>
                      {formatValue(states[state], unit)}
                    </td>{/each}
                {:else}
                  <td class="number">{formatValue(total, unit)}</td>
                {/if}
              </tr>
            {/each}
          </tbody>
        </table>
        <MoreRows remaining={paged.remaining} onmore={paged.showMore} />
      {/snippet}
    </RemoteContent>
  </div>
</section>

<style>
  .waits {
    padding-left: 22px;
    font-size: 11px;
    line-height: 16px;
  }
  td {
    height: auto;
  }
  .state {
    text-transform: capitalize;
  }
  .thread {
    display: flex;
    align-items: center;
    gap: 8px;
    min-height: 25px;
  }
  .thread :global(a) {
    color: inherit;
    text-decoration: none;
  }
  .thread :global(a:hover) {
    text-decoration: underline;
  }
  .bar {
    display: flex;
    height: 10px;
  }
  .panel-head > span {
    white-space: normal;
  }
</style>

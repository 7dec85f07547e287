<script lang="ts">
  import { describeBuild, recordedAtMs } from '../../server/contract/builds.ts';
  import { formatRatio } from '../../server/contract/format-change.ts';
  import { formatCount, formatShare, formatValue, plural } from '../../server/contract/format.ts';
  import { filterNames, parseQuery, pickQuery, type Query } from '../../server/contract/query.ts';
  import type { History } from '../../server/contract/schemas/comparison.ts';
  import Message from '../controls/Message.svelte';
  import RemoteContent from '../controls/RemoteContent.svelte';
  import QueryLink from '../controls/QueryLink.svelte';
  import { address, freshQuery } from '../state/address.svelte.ts';
  import { apiUrl } from '../state/routes.ts';
  import { Remote } from '../state/remote.svelte.ts';
  import { changeColour } from './change-colour.ts';

  type Point = History['points'][number];

  const remote = new Remote(
    () => apiUrl('history', pickQuery(address.query, [...filterNames, 'selected', 'group'])),
    (latest) => (latest?.isPending ? 400 : undefined),
  );

  const queryAt = ({ path, query = '' }: Point): Query => ({
    ...parseQuery(new URLSearchParams(query)),
    snapshot: path,
  });

  /** The points are oldest first, and the older side is the base. */
  function comparisonWith(points: Point[], index: number): Query {
    const { snapshot } = address.query;
    if (index > points.findIndex(({ path }) => path === snapshot))
      return { ...queryAt(points[index]), base: snapshot, compared: 'inclusive' };
    return freshQuery({
      ...pickQuery(address.query, [...filterNames, 'selected', 'group']),
      base: points[index].path,
      compared: 'inclusive',
    });
  }

  const program = $derived(remote.value?.points.find(({ path }) => path === address.query.snapshot)?.program);
  const isForeign = (point: Point): boolean =>
    !!program && !!point.program && point.program !== program && point.inclusive === 0;

  // A leak keeps its share of a heap that is mostly leak, so heaps are drawn in bytes.
  const isOfHeaps = $derived(!!remote.value?.points.some(({ objects }) => objects !== undefined));
  const valueOf = ({ total = 0 }: Point, share = 0): number => (isOfHeaps ? share * total : share);
  const largest = $derived(
    Math.max(1e-9, ...(remote.value?.points.map((each) => valueOf(each, each.inclusive)) ?? [])),
  );
  const percent = (point: Point, share?: number): string => `${(100 * valueOf(point, share)) / largest}%`;
  const amount = (point: Point, share = 0): string =>
    isOfHeaps ? formatValue(valueOf(point, share), 'bytes') : formatShare(share);
</script>

<section class="view" aria-label="History" aria-busy={remote.isLoading}>
  <RemoteContent {remote}>
    {#snippet children({ method, points, snapshotCount })}
      {#if method}
        <div class="panel-head">
          <h2 class="truncate spacer">{method.label}</h2>
          <span class="muted">
            {points.length < snapshotCount ? `The newest ${points.length} of ` : ''}{plural(snapshotCount, 'snapshot')},
            oldest first{points.some(isForeign) ? `, without ${points.filter(isForeign).length} of other programs` : ''}
          </span>
        </div>
        <div class="panel-body">
          <table>
            <thead>
              <tr>
                <th scope="col">Snapshot</th>
                <th scope="col" style:width="28%">{isOfHeaps ? 'With what it holds' : 'Share of its snapshot'}</th>
                <th scope="col" class="number" style:width="66px">Total</th>
                <th scope="col" class="number" style:width="66px">Own</th>
                {#if isOfHeaps}<th scope="col" class="number" style:width="80px">Objects</th>{/if}
                <th
                  scope="col"
                  class="number"
                  style:width="76px"
                  title="A change in its amount that is beyond the noise"
                >
                  Step
                </th>
                <th scope="col" style:width="76px"><span class="visually-hidden">Compare</span></th>
              </tr>
            </thead>
            <tbody>
              {#each points.filter((point) => !isForeign(point)) as point (point.path)}
                {const {
                  path,
                  step,
                  state,
                  inclusive,
                  exclusive,
                  total = 0,
                  unit = 'count',
                  notices = [],
                } = $derived(point)}
                {const snapshot = $derived(address.query.snapshot)}
                <tr class={{ selected: path === snapshot }}>
                  <td title={new Date(recordedAtMs(point)).toLocaleString()}>
                    <QueryLink to={queryAt(point)}>{path.slice(path.lastIndexOf('/') + 1)}</QueryLink>
                    <span class="muted">{describeBuild(point)}</span>
                    {#each notices as notice (notice)}<p class="muted truncate" title={notice}>{notice}</p>{/each}
                  </td>
                  {#if state === 'known'}
                    <td>
                      <div class="bar" style:width={percent(point, inclusive)}></div>
                      <div class="bar own" style:width={percent(point, exclusive)}></div>
                    </td>
                    <td class="number" title="Of {formatValue(total, unit)}">{amount(point, inclusive)}</td>
                    <td class="number muted">{amount(point, exclusive)}</td>
                    {#if isOfHeaps}<td class="number">{formatCount(point.objects ?? 0)}</td>{/if}
                  {:else}
                    <td colspan={isOfHeaps ? 4 : 3} class="muted">{state === 'pending' ? 'Decoding…' : 'No data'}</td>
                  {/if}
                  <td class="number">
                    {#if step}<QueryLink
                        class="step"
                        to={{ ...queryAt(point), base: step.base, compared: 'inclusive' }}
                        title="Since {step.base}"
                        style="background: {changeColour(step)}"
                      >
                        {formatRatio(step.before, step.after)}
                      </QueryLink>{/if}
                  </td>
                  <td>
                    {#if path !== snapshot && state === 'known'}<QueryLink
                        to={comparisonWith(points, points.indexOf(point))}
                      >
                        Compare
                      </QueryLink>{/if}
                  </td>
                </tr>
              {/each}
            </tbody>
          </table>
        </div>
      {:else}
        <Message title="Choose a row">
          <p>Click a method or type in a table to see it in every snapshot of this folder.</p>
        </Message>
      {/if}
    {/snippet}
  </RemoteContent>
</section>

<style>
  td {
    height: 26px;
  }
  td :global(.step) {
    display: block;
    padding: 0 4px;
    border-radius: 3px;
    color: inherit;
  }
  .bar {
    height: 12px;
    border-radius: 2px;
    background: var(--bar-user);
  }
  .own {
    margin-top: -12px;
    background: var(--running);
  }
</style>

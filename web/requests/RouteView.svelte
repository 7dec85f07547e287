<script lang="ts">
  import { formatCount, formatMs } from '../../server/contract/format.ts';
  import { pickQuery, type Query } from '../../server/contract/query.ts';
  import { describeStatusCodes, formatThreadWait } from '../../server/contract/route-cells.ts';
  import type { RouteDetails, RouteRow } from '../../server/contract/schemas/requests.ts';
  import LeftOut from '../controls/LeftOut.svelte';
  import Message from '../controls/Message.svelte';
  import MoreRows from '../controls/MoreRows.svelte';
  import RemoteContent from '../controls/RemoteContent.svelte';
  import { address } from '../state/address.svelte.ts';
  import { PagedRows } from '../state/paged-rows.svelte.ts';
  import { apiUrl } from '../state/routes.ts';
  import Calls from './Calls.svelte';
  import Causes from './Causes.svelte';
  import Facts from './Facts.svelte';
  import Failures from './Failures.svelte';
  import LatencyHistogram from './LatencyHistogram.svelte';
  import RequestHead from './RequestHead.svelte';
  import SlowestRequests from './SlowestRequests.svelte';
  import { formatLatency } from './wording.ts';

  let { metrics }: { metrics: string[] } = $props();

  const paged = new PagedRows(
    (page) => apiUrl('requests/route', pickQuery(address.query, ['snapshot', 'range', 'request']), page),
    ({ requestCount, requests }) => ({ rowCount: requestCount, rows: requests }),
  );

  function figuresOf(route: RouteRow): [string, string][] {
    const { isStream, count, errors, open, untimed, p50, p95, p99, max, total, queued } = route;
    const counts = Object.entries({ Errors: errors, 'Still open': open, 'End lost': untimed });
    return [
      [isStream ? 'Streams' : 'Requests', formatCount(count)],
      ...counts.filter(([, each]) => each).map(([label, each]): [string, string] => [label, formatCount(each)]),
      [isStream ? 'Open for: p50' : 'p50', formatLatency(p50)],
      ['p95', formatLatency(p95)],
      ['p99', formatLatency(p99)],
      ['Max', formatLatency(max)],
      ['Total', formatMs(total)],
      ...(queued ? [['Wait for a thread before each (estimate)', formatThreadWait(route)] as [string, string]] : []),
    ];
  }

  type Cohorts = NonNullable<RouteDetails['cohorts']>;

  const comparisonOf = ({ slowest, typical }: Cohorts): Partial<Query> => ({
    base: address.query.snapshot,
    baseVersion: address.query.version,
    request: slowest.key,
    baseRequest: typical.key,
    metric: 'latency',
    scale: 'per-request',
    path: [],
    selected: '',
  });
  const spanOf = ({ count, fromMs, toMs }: Cohorts['slowest']): string =>
    `${formatCount(count)} (${count > 1 ? `${formatMs(fromMs)} to ` : ''}${formatMs(toMs)})`;
</script>

<div class="view" aria-busy={paged.first.isLoading}>
  <RequestHead {metrics} isStream={paged.first.value?.route?.isStream} />
  {#each paged.first.value?.notices ?? [] as notice (notice)}<p class="notice" role="status">{notice}</p>{/each}
  <div class="panel-body">
    <RemoteContent remote={paged.first}>
      {#snippet children({ route, histogram, causes, causeCount, causesNote, failures, failureCount, cohorts })}
        {#if route}
          {const [measure, longest] = $derived(
            route.isStream ? ['Open for', 'Longest streams'] : ['Latency', 'Slowest requests'],
          )}
          <Facts figures={figuresOf(route)} time={route.time} />
          <div class="halves">
            <div>
              <section aria-label={measure}>
                <h3>{measure}</h3>
                {#if histogram.length}
                  <LatencyHistogram bins={histogram} {route} />
                {:else}
                  <p class="muted">None of its requests ended in the recording.</p>
                {/if}
                {#if cohorts && metrics.includes('latency')}
                  <p class="compare">
                    <button onclick={() => address.change(comparisonOf(cohorts))}>Compare slowest with typical</button>
                    <span class="muted">Slowest: {spanOf(cohorts.slowest)}. Typical: {spanOf(cohorts.typical)}.</span>
                  </p>
                {/if}
              </section>
              <section aria-label={longest}>
                <h3>{longest}</h3>
                <div class="requests">
                  <SlowestRequests requests={paged.rows} route={route.name} {measure} />
                  <MoreRows remaining={paged.remaining} onmore={paged.showMore} />
                </div>
              </section>
            </div>
            <div>
              {#if route.errors || route.statusCodes.some(({ code }) => code >= 400)}
                <section aria-label="How it fails">
                  <h3>How it fails</h3>
                  {#if route.statusCodes.length}<p>Status {describeStatusCodes(route)}</p>{/if}
                  {#if failures.length}
                    <Failures {failures} />
                    <LeftOut count={failureCount - failures.length} noun="rarer failure" />
                  {:else if route.errors}
                    <p class="muted">No exception was recorded behind its errors.</p>
                  {/if}
                </section>
              {/if}
              {#if causes.length || causesNote}
                <section aria-label="Where its time goes">
                  <h3>Where its time goes</h3>
                  <Causes {causes} {causeCount} note={causesNote} totalMs={route.total} />
                </section>
              {/if}
              <section aria-label="What it calls">
                <h3>What it calls</h3>
                {#if route.calls.length}<Calls calls={route.calls} />{:else}<p class="muted">
                    No HTTP or SQL calls were recorded.
                  </p>{/if}
                <LeftOut count={route.callCount - route.calls.length} noun="shorter call" />
              </section>
            </div>
          </div>
        {:else}
          <Message title="No requests here">
            <p>This route has none{address.query.range ? ' in the time range' : ''}.</p>
          </Message>
        {/if}
      {/snippet}
    </RemoteContent>
  </div>
</div>

<style>
  .halves {
    display: grid;
    grid-template-columns: minmax(0, 2fr) minmax(0, 3fr);
    gap: 0 16px;
    padding: 0 4px 8px 0;
  }
  h3 {
    padding: 12px 10px 2px;
  }
  section > :global(p) {
    padding: 4px 10px;
  }
  .compare {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    gap: 4px 10px;
  }
  .compare span {
    font-size: 12px;
  }
  .requests {
    max-height: max(220px, 100dvh - 660px);
    overflow: auto;
    scroll-padding-top: 26px;
  }
  /* Figures take the room that their text needs, however large it is, and names share the rest. */
  @media (width >= 520px) {
    .halves :global(table) {
      table-layout: auto;
    }
    .halves :global(.names) {
      max-width: 0;
    }
  }
  @media (width < 1000px) {
    .halves {
      grid-template-columns: minmax(0, 1fr);
    }
  }
</style>

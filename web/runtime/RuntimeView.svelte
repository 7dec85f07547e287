<script lang="ts">
  import { formatCount, formatMs, formatShare, plural, shareOf } from '../../server/contract/format.ts';
  import { pickQuery } from '../../server/contract/query.ts';
  import type { Runtime } from '../../server/contract/schemas/insights.ts';
  import LeftOut from '../controls/LeftOut.svelte';
  import Message from '../controls/Message.svelte';
  import MethodName from '../controls/MethodName.svelte';
  import RemoteContent from '../controls/RemoteContent.svelte';
  import ShareCell from '../controls/ShareCell.svelte';
  import { address } from '../state/address.svelte.ts';
  import { apiUrl } from '../state/routes.ts';
  import { Remote } from '../state/remote.svelte.ts';
  import Charts from './Charts.svelte';
  import Counters from './Counters.svelte';
  import ExceptionMessages from './ExceptionMessages.svelte';
  import Figures from './Figures.svelte';
  import LineChart from './LineChart.svelte';
  import MemoryParts from './MemoryParts.svelte';

  const remote = new Remote(() =>
    apiUrl('runtime', pickQuery(address.query, ['snapshot', 'process', 'range', 'mine', 'notMine'])),
  );

  // Tells what the range leaves out from what was never recorded.
  const whole = new Remote(() =>
    address.query.range ? apiUrl('runtime', pickQuery(address.query, ['snapshot', 'process'])) : undefined,
  );
  const isOnlyOutside = (countOf: (all: Runtime) => number): boolean =>
    !!address.query.range && (!whole.value || countOf(whole.value) > 0);

  const summary = new Remote(() => apiUrl('summary', pickQuery(address.query, ['snapshot', 'process'])));
  const onlyCounters = $derived(summary.value?.description.payloadType === 'counters');
  let showsAll = $state(false);

  const counted = (tally: { name: string; count: number }[], prefix = ''): [string, string][] =>
    tally.map(({ name, count }) => [prefix + name, formatCount(count)]);

  function processorFigures(processor: NonNullable<Runtime['processor']>, durationMs: number): [string, string][] {
    const { cpuMs, profilerMs, runQueueMs, throttledMs } = processor;
    const figures: [string, string][] = [
      ['Processor time', formatMs(cpuMs)],
      ['Cores kept busy', shareOf(cpuMs, durationMs).toFixed(2)],
      ['Taken by the profiler', formatMs(profilerMs)],
    ];
    if (runQueueMs !== undefined) figures.push(['Waiting for a core', formatMs(runQueueMs)]);
    if (throttledMs) figures.push(['Throttled', formatMs(throttledMs)]);
    return figures;
  }
</script>

<div class="view" aria-busy={remote.isLoading}>
  <!-- svelte-ignore a11y_no_noninteractive_tabindex -->
  <div class="panel-body" tabindex="0" role="group" aria-label="Runtime">
    {#if summary.value?.processes?.chosen === 'all'}
      <Message title="Choose one process"><p>Each has its own collections, thread pool and counters.</p></Message>
    {:else}
      <RemoteContent {remote}>
        {#snippet children({
          gc,
          jit,
          threadPool,
          vitals,
          counters,
          countersLeftOut,
          heap,
          memory,
          processor,
          exceptions,
          exceptionMessages,
          startMs,
          endMs,
        })}
          <div class="cards">
            <section aria-label="Counters" class="full">
              <h2>Counters</h2>
              {#if counters.length}
                <Charts all={vitals} {startMs} {endMs} />
                {#if vitals.length}
                  <button aria-expanded={showsAll} onclick={() => (showsAll = !showsAll)}>
                    {showsAll ? 'Hide the counters' : `Show all ${plural(counters.length, 'counter')}`}
                  </button>
                {/if}
                {#if showsAll || !vitals.length}<Counters {counters} {startMs} {endMs} /><LeftOut
                    count={countersLeftOut}
                    noun="counter"
                  />{/if}
              {:else if isOnlyOutside((all) => all.counters.length)}
                <p class="muted">Readings: none in this range.</p>
              {:else}
                <p class="muted">
                  No counters were recorded. <code>dotflame record</code> takes them by default, once a second.
                </p>
              {/if}
            </section>
            {#if memory}
              <section aria-label="Resident memory" class="full">
                <h2>Resident memory</h2>
                <MemoryParts {memory} {startMs} {endMs} />
              </section>
            {/if}
            {#if !onlyCounters}
              <section aria-label="Garbage collection">
                <h2>Garbage collection</h2>
                {#if heap}<LineChart series={heap} holds {startMs} {endMs} />{/if}
                {#if gc.count}
                  <Figures
                    figures={[
                      ['Collections', formatCount(gc.count)],
                      ...counted(gc.generations),
                      ['Paused in all', formatMs(gc.pauseTotalMs)],
                      ['Longest pause', formatMs(gc.pauseMaxMs)],
                      ['Share of the run', formatShare(gc.pauseShare)],
                      ...counted(gc.reasons, 'Reason: '),
                    ]}
                  />
                {:else if isOnlyOutside((all) => all.gc.count)}
                  <p class="muted">Collections: none in this range.</p>
                {:else}
                  <p class="muted">No collections were recorded.</p>
                {/if}
              </section>
              {#if processor}
                <section aria-label="Processor">
                  <h2>Processor</h2>
                  <Figures figures={processorFigures(processor, endMs - startMs)} />
                </section>
              {/if}
              <section aria-label="Thread pool">
                <h2>Thread pool</h2>
                {#if threadPool.count}
                  <LineChart series={threadPool.size} holds {startMs} {endMs} />
                  <Figures
                    figures={[
                      ['Changes of size', formatCount(threadPool.count)],
                      ['Starvation events', formatCount(threadPool.starvations)],
                      ...counted(threadPool.reasons, 'Reason: '),
                    ]}
                  />
                {:else if isOnlyOutside((all) => all.threadPool.count)}
                  <p class="muted">Changes of size: none in this range.</p>
                {:else}
                  <p class="muted">No change of size was recorded.</p>
                {/if}
              </section>
              <section aria-label="JIT" class="full">
                <h2>JIT</h2>
                {#if jit.count}
                  <Figures
                    figures={[
                      ['Compilations', formatCount(jit.count)],
                      ['Time in all', formatMs(jit.totalMs)],
                      ["On the program's own threads", formatMs(jit.foregroundMs)],
                    ]}
                  />
                  <div class="methods" tabindex="0" role="group" aria-label="JIT time by method">
                    <table>
                      <thead>
                        <tr>
                          <th scope="col">Slowest to compile</th><th scope="col" class="number" style:width="60px">
                            Times
                          </th><th scope="col" class="number" style:width="120px">JIT time</th>
                        </tr>
                      </thead>
                      <tbody>
                        {#each jit.rows as { method, count, timeMs } (method.key)}
                          <tr>
                            <td><MethodName {method} /></td>
                            <td class="number muted">{count}</td>
                            <ShareCell
                              value={timeMs}
                              whole={jit.totalMs}
                              unit="milliseconds"
                              isUser={method.origin === 'user'}
                            />
                          </tr>
                        {/each}
                      </tbody>
                    </table>
                  </div>
                  <LeftOut count={jit.rowCount - jit.rows.length} noun="quicker method" />
                {:else if isOnlyOutside((all) => all.jit.count)}
                  <p class="muted">Compilations: none in this range.</p>
                {:else}
                  <p class="muted">
                    No JIT times were recorded. A recording by dotflame has them, if the program compiles anything
                    meanwhile.
                  </p>
                {/if}
              </section>
            {/if}
            {#if exceptions?.count}
              <section aria-label="Exceptions" class="full">
                <ExceptionMessages {exceptions} messages={exceptionMessages} />
              </section>
            {/if}
          </div>
        {/snippet}
      </RemoteContent>
    {/if}
  </div>
</div>

<style>
  .cards {
    display: flex;
    flex-wrap: wrap;
    gap: 20px 32px;
    padding: 10px 16px 14px;
  }
  section {
    display: flex;
    flex: 1 1 240px;
    flex-direction: column;
    gap: 8px;
    min-width: 0;
  }
  button {
    align-self: start;
  }
  .full {
    flex-basis: 100%;
  }
  .full > :global(dl) {
    max-width: 480px;
  }
  .methods {
    max-height: 196px;
    margin-left: -10px;
    overflow: auto;
    font-size: 12px;
  }
</style>

<script lang="ts">
  import { plural } from '../../server/contract/format.ts';
  import { pickQuery } from '../../server/contract/query.ts';
  import type { EventDetail } from '../../server/contract/schemas/events.ts';
  import type { Interval } from '../../server/contract/query-fields.ts';
  import FrameLink from '../controls/FrameLink.svelte';
  import QueryLink from '../controls/QueryLink.svelte';
  import RemoteContent from '../controls/RemoteContent.svelte';
  import { scrollToTopOn } from '../controls/scroll-to-top.svelte.ts';
  import { address } from '../state/address.svelte.ts';
  import { Remote } from '../state/remote.svelte.ts';
  import { apiUrl } from '../state/routes.ts';
  import { formatEventTime, threadLabel } from './event-format.ts';

  const remote = new Remote(() =>
    apiUrl('events/detail', pickQuery(address.query, ['snapshot', 'event', 'mine', 'notMine']), { payloads: true }),
  );
  const event = $derived(remote.value);
  const everyType = { eventProvider: '', eventName: '' };

  const rangeFrom = ({ timeMs, lastEventMs }: EventDetail): Interval => [
    Math.floor(timeMs * 1000) / 1000,
    Math.floor(lastEventMs) + 1,
  ];

  /** Among stacked panels it lies below the list, and so below the window. */
  function reveal(section: HTMLElement): void {
    if (event) section.scrollIntoView({ block: 'nearest' });
  }

  function close(): void {
    // The button goes with the panel, so the keyboard returns to the list.
    document.querySelector<HTMLElement>('[aria-label=Events] [data-row]:not([tabindex="-1"])')?.focus();
    address.change({ event: '' });
  }
</script>

<section class="view" aria-label="Selected event" aria-busy={remote.isLoading} {@attach reveal}>
  <div class="panel-head">
    <h2 class="truncate">{event?.name ?? 'Event'}</h2>
    <span class="muted truncate spacer">{event?.provider}</span>
    <button aria-label="Close the event" onclick={close}>×</button>
  </div>
  <!-- svelte-ignore a11y_no_noninteractive_tabindex (the keyboard must be able to scroll it) -->
  <div class="panel-body" tabindex="0" role="group" aria-label="Fields and stack" {@attach scrollToTopOn(() => event)}>
    <RemoteContent {remote}>
      {#snippet children(shown)}
        {const { timeMs, thread, activity, fields, stack, frameCount } = $derived(shown)}
        <div class="halves">
          <div>
            <dl>
              <dt>Time</dt>
              <dd>
                {formatEventTime(timeMs)} ms
                <QueryLink to={{ ...everyType, eventFilter: '', range: rangeFrom(shown) }}>All from here</QueryLink>
              </dd>
              <dt>Thread</dt>
              <dd>{threadLabel(thread)} <QueryLink to={{ thread: [thread.id] }}>Only this thread</QueryLink></dd>
              {#if activity}
                <dt>Activity</dt>
                <dd>
                  {activity}
                  <QueryLink to={{ ...everyType, thread: [], regex: false, eventFilter: `Activity=${activity}` }}>
                    Only this activity
                  </QueryLink>
                </dd>
              {/if}
            </dl>
            <h3>Payload</h3>
            {#if fields?.length}
              <dl class="fields">
                {#each fields as { name, value }, index (index)}<dt>{name}</dt>
                  <dd>{value}</dd>{/each}
              </dl>
            {:else}
              <p class="muted">{fields ? 'It has none.' : 'It is shown to the local user only.'}</p>
            {/if}
          </div>
          <div>
            <h3>Stack</h3>
            {#if stack.length}
              <ol aria-label="Stack, innermost frame first">
                {#each stack as method, index (index)}<FrameLink {method} />{/each}
              </ol>
              {#if frameCount > stack.length}<p class="muted">
                  and {plural(frameCount - stack.length, 'outer frame')}
                </p>{/if}
            {:else}
              <p class="muted">None was recorded.</p>
            {/if}
          </div>
        </div>
      {/snippet}
    </RemoteContent>
  </div>
</section>

<style>
  section {
    border-top: 1px solid var(--line);
  }
  .panel-head {
    flex-wrap: nowrap;
  }
  .halves {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(min(100%, 380px), 1fr));
    gap: 8px 20px;
    padding: 6px 10px;
    font-size: 12px;
  }
  .halves > div {
    display: flex;
    flex-direction: column;
    gap: 4px;
    min-width: 0;
  }
  dl {
    display: grid;
    grid-template-columns: fit-content(45%) minmax(0, 1fr);
    gap: 2px 12px;
    margin: 0;
    overflow-wrap: anywhere;
  }
  dl:not(.fields) {
    line-height: 24px;
  }
  dt {
    color: var(--muted);
  }
  dd {
    margin: 0;
  }
  dd :global(a) {
    display: inline-block;
    margin-left: 8px;
  }
  .fields dd {
    font-family: var(--mono);
    white-space: pre-wrap;
  }
  ol {
    margin: 0;
    padding: 0;
    list-style: none;
    line-height: 20px;
  }
</style>

<script lang="ts">
  import { formatMs, shareOf } from '../../server/contract/format.ts';
  import { describeCallParts } from '../../server/contract/route-cells.ts';
  import type { Waterfall } from '../../server/contract/schemas/requests.ts';
  import MethodButton from './MethodButton.svelte';
  import Statement from './Statement.svelte';
  import { formatDuration, kindLabels, statusLabels } from './wording.ts';

  /** `lengthMs` is that of the time axis. */
  let { row, lengthMs }: { row: Waterfall['rows'][number]; lengthMs: number } = $props();

  const { kind, name, method, status, startMs, durationMs, queued = 0, connecting = 0, body = 0 } = $derived(row);
  let isOpen = $state(false);

  const percent = (timeMs: number): number => 100 * Math.max(0, Math.min(1, shareOf(timeMs, lengthMs)));
  const when = $derived(
    `From ${formatMs(startMs)}${status === 'untimed' ? '' : ` to ${formatMs(startMs + durationMs)}`}`,
  );
  const parts = $derived(describeCallParts(row, durationMs));
  const summary = $derived([when, parts].filter(Boolean).join(', '));
  const pieces = $derived(
    [
      { look: 'waiting', fromMs: startMs, toMs: startMs + queued + connecting },
      { look: 'body', fromMs: startMs + durationMs - body, toMs: startMs + durationMs },
    ].filter(({ fromMs, toMs }) => parts && toMs > fromMs),
  );
</script>

<tr class="choosable" onclick={() => (isOpen = !isOpen)}>
  <td>
    <button class="plain" data-row aria-expanded={isOpen}>
      <span class="kind muted">{kindLabels[kind]}</span>
      <span class="truncate name">{name}</span>
      {#if status !== 'ok'}<span class={status === 'failed' ? 'failed' : 'muted'}>{statusLabels[status]}</span>{/if}
      {#if method}<span class="truncate muted method">{method.label}</span>{/if}
    </button>
  </td>
  <td class="number duration">{formatDuration(row)}</td>
  <td>
    <div class="track" role="img" aria-label={summary} title={summary}>
      <i class={kind} style:left="{percent(startMs)}%" style:width="{percent(startMs + durationMs) - percent(startMs)}%"
      ></i>
      {#each pieces as { look, fromMs, toMs } (look)}
        <i class="piece {look}" style:left="{percent(fromMs)}%" style:width="{percent(toMs) - percent(fromMs)}%"></i>
      {/each}
    </div>
    {#if parts}<div class="truncate muted parts" aria-hidden="true">{parts}</div>{/if}
  </td>
</tr>
{#if isOpen}
  <tr>
    <td class="details" colspan="3">
      <Statement text={name} isOpen />
      <div>
        <span class="muted">{when}{method ? ', in' : ''}</span>
        {#if method}<MethodButton {method} />{/if}
      </div>
    </td>
  </tr>
{/if}

<style>
  button {
    display: flex;
    gap: 8px;
    width: 100%;
    min-height: 24px;
    font-size: 12px;
  }
  .kind {
    flex: 0 0 58px;
  }
  .name {
    flex: 1 1 0;
  }
  .method {
    max-width: 36%;
  }
  .failed {
    color: var(--danger);
  }
  .track {
    position: relative;
    height: 12px;
    background: linear-gradient(var(--line), var(--line)) center / 100% 1px no-repeat;
  }
  i {
    position: absolute;
    height: 100%;
    min-width: 2px;
    border-radius: 2px;
    background: var(--selection);
  }
  /* These lie over the call's bar, so that what stays solid is the wait for the answer. */
  .piece {
    min-width: 0;
    border-radius: 0;
  }
  .waiting {
    background: repeating-linear-gradient(135deg, var(--page) 0 3px, transparent 3px 5px);
  }
  .body {
    background: var(--page);
    opacity: 0.5;
  }
  .parts {
    font-size: 11px;
  }
  .await {
    background: var(--awaiting);
  }
  /* Not the colour of running, since it may have been blocked there. */
  .thread {
    background: var(--muted);
  }
  .details {
    height: auto !important;
    padding-block: 6px 2px;
    background: var(--page);
  }
  .details div {
    display: flex;
    align-items: center;
    gap: 6px;
    min-height: 24px;
    font-size: 12px;
  }
</style>

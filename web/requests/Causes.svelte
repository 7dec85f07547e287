<script lang="ts">
  import type { RouteDetails } from '../../server/contract/schemas/requests.ts';
  import LeftOut from '../controls/LeftOut.svelte';
  import Legend from '../controls/Legend.svelte';
  import { rowKeys } from '../controls/row-keys.ts';
  import ShareCell from '../controls/ShareCell.svelte';
  import MethodButton from './MethodButton.svelte';
  import { stateLabels } from './wording.ts';

  interface Props extends Pick<RouteDetails, 'causes' | 'causeCount'> {
    note?: string;
    totalMs: number;
  }
  let { causes, causeCount, note, totalMs }: Props = $props();

  /** Smaller causes would push the calls out of sight. */
  const leastShare = 0.01;
  let showsAll = $state(false);
  const shown = $derived(causes.filter(({ total }, index) => showsAll || index < 3 || total >= leastShare * totalMs));
</script>

<table {@attach rowKeys}>
  <thead>
    <tr>
      <th scope="col" class="names">Your nearest method</th>
      <th scope="col" style:width="80px">State</th>
      <th scope="col" class="number" style:width="124px" title="Samples share out its time on threads">
        Of its time
      </th>
    </tr>
  </thead>
  <tbody>
    {#each shown as { state, method, awaited, isRecording, total }, index (index)}
      <tr>
        <td class="names">
          {#if method}<MethodButton {method} />{:else if !awaited}<span class="muted">
              {isRecording ? 'The recording itself' : 'Framework code'}
            </span>{/if}
          {#if awaited}<code class={['truncate', method && 'muted under']} title={awaited}>{awaited}</code>{/if}
        </td>
        <td><Legend entries={[[state, stateLabels[state]]]} /></td>
        <ShareCell value={total} whole={totalMs} unit="milliseconds" isUser={method?.origin === 'user'} />
      </tr>
    {/each}
  </tbody>
</table>
{#if shown.length === causes.length}<LeftOut count={causeCount - causes.length} noun="smaller part" />{/if}
{#if note}<p class="muted">{note}</p>{/if}
{#if shown.length < causes.length || showsAll}
  <button class="plain link" aria-expanded={showsAll} onclick={() => (showsAll = !showsAll)}>
    {showsAll ? 'Show fewer' : `Show ${causes.length - shown.length} smaller`}
  </button>
{/if}

<style>
  p {
    font-size: 12px;
  }
  code {
    display: block;
  }
  .under {
    margin: -3px 0 2px 14px;
  }
  button {
    min-height: 24px;
    margin-left: 10px;
    font-size: 12px;
  }
</style>

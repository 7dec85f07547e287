<script lang="ts">
  import { formatCount, formatMs } from '../../server/contract/format.ts';
  import { describeCallParts, formatPerRequest } from '../../server/contract/route-cells.ts';
  import type { CallRow } from '../../server/contract/schemas/requests.ts';
  import { rowKeys } from '../controls/row-keys.ts';
  import MethodButton from './MethodButton.svelte';
  import Statement from './Statement.svelte';
  import { formatLatency, kindLabels } from './wording.ts';

  let { calls }: { calls: CallRow[] } = $props();
</script>

<table {@attach rowKeys}>
  <thead>
    <tr>
      <th scope="col" class="names">Statement or address</th>
      <th scope="col" class="number" style:width="82px">Per request</th>
      <th scope="col" class="number" style:width="70px">Each</th>
      <th scope="col" class="number" style:width="70px" title="Calls in parallel each count in full">Total</th>
    </tr>
  </thead>
  <tbody>
    {#each calls as { kind, name, count, perRequest, errors, total, untimed, each, method, ...parts }, index (index)}
      {const partsInWords = $derived(describeCallParts(parts, total))}
      <tr>
        <td class="call names">
          <Statement text={name} />
          <div>
            {#if errors}<span class="failed">{formatCount(errors)} failed</span>{/if}
            <span class="muted">{kindLabels[kind]}{method ? ', from' : ''}</span>
            {#if method}<MethodButton {method} />{/if}
          </div>
          {#if partsInWords}<div>{partsInWords}</div>{/if}
        </td>
        <td class="number" title="{formatCount(count)} in all">{formatPerRequest(perRequest)}</td>
        <td class="number">{formatLatency(each)}</td>
        <td class="number" title={untimed ? `Without ${formatCount(untimed)} whose end is unknown` : undefined}>
          {untimed ? '> ' : ''}{formatMs(total)}
        </td>
      </tr>
    {/each}
  </tbody>
</table>

<style>
  td {
    padding-top: 4px;
    border-bottom: 1px solid var(--line);
    vertical-align: top;
  }
  .call div {
    display: flex;
    align-items: center;
    gap: 0 6px;
    min-height: 24px;
    font-size: 12px;
  }
  .failed {
    color: var(--danger);
  }
  /* A statement needs the whole width of a phone. */
  @media (width < 520px) {
    table,
    thead,
    tbody {
      display: block;
    }
    tr {
      display: flex;
      flex-wrap: wrap;
      border-bottom: 1px solid var(--line);
    }
    tr > :is(th, td) {
      flex: 1;
      height: auto;
      min-height: 24px;
      border: 0;
    }
    tr > :first-child {
      flex: 0 0 100%;
    }
  }
</style>

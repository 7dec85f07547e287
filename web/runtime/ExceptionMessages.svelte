<script lang="ts">
  import { formatCount } from '../../server/contract/format.ts';
  import type { Runtime } from '../../server/contract/schemas/insights.ts';
  import LeftOut from '../controls/LeftOut.svelte';

  interface Props {
    exceptions: NonNullable<Runtime['exceptions']>;
    messages: Runtime['exceptionMessages'];
  }
  let { exceptions, messages = [] }: Props = $props();

  const countOf = (rows: { count: number }[]): number => rows.reduce((sum, { count }) => sum + count, 0);
</script>

<h2>Exceptions</h2>
<p class="muted">Of the whole recording. Visitors do not see the messages.</p>
<table>
  <thead>
    <tr>
      <th scope="col" class="number" style:width="76px">Thrown</th>
      <th scope="col">Type and message</th>
    </tr>
  </thead>
  {#each exceptions.types as { name, count } (name)}
    {const listed = $derived(messages.filter(({ type }) => type === name))}
    <tbody>
      <tr><td class="number">{formatCount(count)}</td><th scope="rowgroup">{name}</th></tr>
      {#each listed as each, index (index)}
        <tr><td class="number muted">{formatCount(each.count)}</td><td class="message">{each.message}</td></tr>
      {/each}
      {#if listed.length && count > countOf(listed)}
        <tr class="muted">
          <td class="number">{formatCount(count - countOf(listed))}</td><td class="message">with other messages</td>
        </tr>
      {/if}
    </tbody>
  {/each}
</table>
<LeftOut count={exceptions.count - countOf(exceptions.types)} noun="other exception" />

<style>
  tbody th,
  .message {
    white-space: normal;
    overflow-wrap: anywhere;
  }
  .message {
    padding-left: 20px;
  }
</style>

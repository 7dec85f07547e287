<script lang="ts">
  import { formatCount } from '../../server/contract/format.ts';
  import type { Runtime } from '../../server/contract/schemas/insights.ts';

  let { messages }: { messages: NonNullable<Runtime['exceptionMessages']> } = $props();
</script>

<h2>Exception messages</h2>
<p class="muted">Of the whole recording. Visitors do not see them.</p>
<table>
  <thead>
    <tr>
      <th scope="col" class="number" style:width="68px">Thrown</th>
      <th scope="col" style:width="35%">Type</th>
      <th scope="col">Message</th>
    </tr>
  </thead>
  <tbody>
    {#each messages as { type, message, count }, index (index)}
      <tr>
        <td class="number">{formatCount(count)}</td>
        <td title={type}>{type}</td>
        <td title={message}>{message}</td>
      </tr>
    {/each}
  </tbody>
</table>

<style>
  td {
    white-space: normal;
    overflow-wrap: anywhere;
  }
</style>

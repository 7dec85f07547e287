<script lang="ts">
  import { formatCount, formatValue, type Unit } from '../../server/contract/format.ts';
  import type { ProcessChoice } from '../../server/contract/schemas/summary.ts';
  import { chooseProcess } from '../state/actions.ts';

  let { choice, unit }: { choice: ProcessChoice; unit: Unit } = $props();
</script>

<select aria-label="Process" value={choice.chosen} onchange={(event) => chooseProcess(event.currentTarget.value)}>
  {#each [true, false] as isDotNet (isDotNet)}
    <optgroup label={isDotNet ? '.NET, by running time' : 'Others'}>
      {#each choice.busiest.filter((each) => each.isDotNet === isDotNet) as { id, name, running } (id)}
        <option value={id}>{name} ({id}), {formatValue(running, unit)}</option>
      {/each}
    </optgroup>
  {/each}
  {#if choice.count > choice.busiest.length}<option disabled>
      Not shown: {formatCount(choice.count - choice.busiest.length)} less busy
    </option>{/if}
  <option value="all">All {choice.count} processes</option>
</select>

<style>
  select {
    max-width: 280px;
  }
</style>

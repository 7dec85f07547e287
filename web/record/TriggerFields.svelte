<script lang="ts" module>
  import type { RecordingRequest } from '../../server/contract/schemas/recording.ts';

  export type TriggerChoice = Pick<RecordingRequest, 'when' | 'forMs' | 'count'>;
</script>

<script lang="ts">
  import { untrack } from 'svelte';

  let { isArmedAtFirst, onchange }: { isArmedAtFirst: boolean; onchange: (choice?: TriggerChoice) => void } = $props();

  const measures = [
    { name: 'cpu', label: 'When processor use is above', unit: '%', usual: 80 },
    { name: 'memory', label: 'When memory is above', unit: 'MB', usual: 1000 },
    { name: 'heap', label: 'When the managed heap is above', unit: 'MB', usual: 500 },
    { name: 'queue', label: 'When the thread-pool queue is above', unit: '', usual: 100 },
    { name: 'latency', label: "When a route's p95 is above", unit: 'ms', usual: 500 },
  ];

  let name = $state(untrack(() => (isArmedAtFirst ? 'cpu' : '')));
  const measure = $derived(measures.find((each) => each.name === name));
  let above = $derived(measure?.usual);
  let seconds = $state(0);
  let count = $state(1);

  $effect(() => onchange(measure && { when: `${name}>${above}${measure.unit}`, forMs: seconds * 1000, count }));
</script>

<label for="record-start">Start</label>
<select id="record-start" bind:value={name}>
  <option value="">Now</option>
  {#each measures as each (each.name)}<option value={each.name}>{each.label}</option>{/each}
</select>
{#if measure}
  <span>
    <input type="number" aria-label="Threshold" required min="0" step="any" bind:value={above} />
    {measure.unit}
  </span>
  <span class="repeats">
    for <input type="number" aria-label="Seconds that it must hold" required min="0" max="3600" bind:value={seconds} />
    s, and do so
    <input type="number" aria-label="How many times" required min="1" max="100" bind:value={count} />
    {count === 1 ? 'time' : 'times, a minute apart'}
  </span>
{/if}

<style>
  label {
    font-weight: 600;
  }
  .repeats {
    flex-basis: 100%;
  }
  select {
    max-width: 100%;
  }
  input {
    width: 64px;
    padding-right: 2px;
  }
</style>

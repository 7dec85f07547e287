<script lang="ts">
  import type { RecordingPreset, RecordingRequest } from '../../server/contract/schemas/recording.ts';
  import ProcessPicker from './ProcessPicker.svelte';
  import TriggerFields, { type TriggerChoice } from './TriggerFields.svelte';

  interface Props {
    process?: { pid: number; target: string; isWebServer: boolean };
    isSending: boolean;
    onstart: (request: RecordingRequest) => void;
  }
  let { process, isSending, onstart }: Props = $props();

  type Choice = [preset: RecordingPreset, label: string, hint: string];
  const symptoms: Choice[] = [
    ['default', 'High CPU, or not sure', 'What each thread runs or waits for, with GC, locks and exceptions'],
    ['requests', 'Slow requests', 'Adds each request, with its queries, HTTP calls and awaits; costs more'],
    ['heap', 'Memory grows', 'A heap snapshot, to compare with a later one; the program pauses meanwhile'],
    ['stacks', 'It hangs', 'Where threads and async methods wait, and any deadlock'],
    ['allocations', 'Too much GC', 'Which code allocates, and where the time goes; costs more'],
  ];
  const lighter: Choice[] = [
    ['samples', 'Samples only', 'Where the time goes, without locks, exceptions or counters'],
    ['gc', 'GC only', 'Collections and their pauses, with no flame graph'],
  ];
  const durations: [seconds: number, label: string][] = [
    [5, '5 seconds'],
    [10, '10 seconds'],
    [30, '30 seconds'],
    [60, '1 minute'],
    [300, '5 minutes'],
    [0, 'Until stopped'],
  ];

  let pickedPid = $state<number>();
  let pickedTarget = $state('');
  const target = $derived((process?.target ?? pickedTarget) || undefined);
  let isPickedWebServer = $state(false);
  const pid = $derived(process?.pid ?? pickedPid);
  const suggested = $derived((process?.isWebServer ?? isPickedWebServer) ? 'requests' : 'default');
  /** The user's own choice outlasts a change of process. */
  let chosen = $state<RecordingPreset>();
  const preset = $derived(chosen ?? suggested);
  const isOneMoment = $derived(preset === 'heap' || preset === 'stacks');
  // The live view offers this dialog for a condition.
  let isChoosing = $derived(!!process);
  let mayPause = $state(false);
  let seconds = $state(30);
  let trigger = $state.raw<TriggerChoice>();

  function chooseTrigger(choice?: TriggerChoice): void {
    trigger = choice;
    // Nobody may be there to stop it.
    if (choice && !seconds) seconds = 30;
  }

  function onsubmit(event: SubmitEvent): void {
    event.preventDefault();
    if (pid === undefined) return;
    if (!isChoosing) onstart({ pid, target, preset: 'diagnose', maxPauseMs: mayPause ? 60_000 : undefined });
    else onstart({ pid, target, preset, durationMs: seconds && !isOneMoment ? seconds * 1000 : undefined, ...trigger });
  }
</script>

{#snippet choices(list: Choice[])}
  {#each list as [value, label, hint] (value)}
    <label class="preset">
      <input type="radio" name="preset" {value} checked={preset === value} onclick={() => (chosen = value)} />
      <b>{label}</b>
      <span class="muted">{hint}</span>
    </label>
  {/each}
{/snippet}

<form {onsubmit}>
  {#if !process}
    <fieldset>
      <legend>Process</legend>
      <ProcessPicker
        bind:pid={pickedPid}
        bind:target={pickedTarget}
        onpick={({ isWebServer }) => (isPickedWebServer = isWebServer)}
      />
    </fieldset>
  {/if}
  {#if !isChoosing}
    <p class="muted">
      dotflame looks at it, takes what it needs, and names the cause. That usually takes half a minute.
    </p>
    <div class="foot diagnose">
      <label><input type="checkbox" bind:checked={mayPause} /> Allow pauses of over half a second</label>
      <span class="spacer"></span>
      <button type="button" class="plain link" onclick={() => (isChoosing = true)}>Choose what to record</button>
      <button class="primary" disabled={pid === undefined || isSending}>Find the cause</button>
    </div>
  {:else}
    <fieldset>
      <legend>What is wrong?</legend>
      {@render choices(symptoms)}
      <details>
        <summary class="muted">Lighter recordings</summary>
        {@render choices(lighter)}
      </details>
    </fieldset>
    <div class="foot"><TriggerFields isArmedAtFirst={!!process} onchange={chooseTrigger} /></div>
    <div class="foot">
      {#if preset === 'heap'}
        <span class="muted">It holds types, fields and sizes, and no values.</span>
      {:else if !isOneMoment}
        <label for="record-duration">For how long</label>
        <select id="record-duration" bind:value={seconds}>
          {#each durations as [value, label] (value)}<option {value} disabled={!value && !!trigger}>
              {label}
            </option>{/each}
        </select>
      {/if}
      <span class="spacer"></span>
      <button class="primary" disabled={pid === undefined || isSending}>
        {trigger ? 'Wait and record' : isOneMoment ? 'Take the snapshot' : 'Start recording'}
      </button>
    </div>
  {/if}
</form>

<style>
  fieldset {
    min-width: 0;
    margin: 0 0 14px;
    padding: 0;
    border: 0;
  }
  legend {
    padding: 0 0 5px;
  }
  legend,
  .foot label {
    font-weight: 600;
  }
  .preset {
    display: grid;
    grid-template-columns: auto 1fr;
    align-items: center;
    gap: 0 8px;
    padding: 3px 9px;
    cursor: pointer;
  }
  .preset b {
    font-weight: 600;
  }
  .preset span {
    grid-column: 2;
    font-size: 12px;
  }
  summary {
    padding: 3px 9px;
    cursor: pointer;
  }
  .preset input {
    margin: 0;
  }
  .foot {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    gap: 10px;
  }
  .diagnose label {
    font-weight: 400;
  }
  .diagnose,
  .foot + .foot {
    margin-top: 10px;
  }
</style>

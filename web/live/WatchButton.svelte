<script lang="ts">
  import Dialog from '../controls/Dialog.svelte';
  import ProcessPicker from '../record/ProcessPicker.svelte';
  import { address, freshQuery } from '../state/address.svelte.ts';

  let isOpen = $state(false);
  let pid = $state<number>();
  let target = $state('');

  function onsubmit(event: SubmitEvent): void {
    event.preventDefault();
    if (pid !== undefined) address.change(freshQuery({ pid: String(pid), target }));
  }

  /** A click chooses at once. The arrow keys make clicks too, but only move the choice. */
  function onclick({ detail, target: clicked }: MouseEvent): void {
    const choice = (clicked as HTMLElement).closest('label')?.querySelector('input');
    if (detail && choice) address.change(freshQuery({ pid: choice.value, target }));
  }
</script>

<button onclick={() => (isOpen = true)}>Watch</button>
{#if isOpen}
  <Dialog title="Watch a .NET program" onclose={() => (isOpen = false)}>
    <!-- svelte-ignore a11y_click_events_have_key_events, a11y_no_noninteractive_element_interactions -->
    <form {onsubmit} {onclick}>
      <ProcessPicker bind:pid bind:target />
      <p>
        <span class="muted">Its counters show the symptom, and the symptom picks the tool.</span>
        <button class="primary" disabled={pid === undefined}>Start watching</button>
      </p>
    </form>
  </Dialog>
{/if}

<style>
  p {
    display: flex;
    align-items: center;
    justify-content: space-between;
    gap: 10px;
    margin-top: 12px;
  }
</style>

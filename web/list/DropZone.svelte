<script lang="ts">
  import { choiceOfDrop } from './chosen-files.ts';
  import { uploads } from './upload.svelte.ts';

  let isOver = $state(false);

  function ondragover(event: DragEvent): void {
    if (!event.dataTransfer?.types.includes('Files')) return;
    event.preventDefault();
    isOver = true;
  }

  function ondrop(event: DragEvent): void {
    isOver = false;
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    void uploads.add(choiceOfDrop(event.dataTransfer));
  }
</script>

<svelte:document {ondragover} {ondrop} ondragleave={(event) => (isOver &&= event.relatedTarget !== null)} />

{#if isOver}<div class="veil">Drop snapshots or folders to add them. A .dtp needs its numbered parts.</div>{/if}
{#if uploads.progress !== undefined}
  <label class="toast">Adding files <progress value={uploads.progress}></progress></label>
{:else if uploads.report}
  <div class="toast" role={uploads.report.hasProblems ? 'alert' : 'status'}>
    <div class="lines">
      {#each uploads.report.lines as line, index (index)}<p>{line}</p>{/each}
    </div>
    <button onclick={() => (uploads.report = undefined)}>Dismiss</button>
  </div>
{/if}

<style>
  .veil {
    position: fixed;
    inset: 10px;
    z-index: 20;
    display: grid;
    place-items: center;
    border: 2px dashed var(--accent);
    border-radius: 10px;
    background: var(--accent-wash);
    opacity: 0.94;
    font-size: 16px;
    pointer-events: none;
  }
  .toast {
    position: fixed;
    right: 16px;
    bottom: 16px;
    z-index: 20;
    display: flex;
    align-items: center;
    gap: 12px;
    max-width: min(560px, 100vw - 32px);
    padding: 10px 14px;
    border: 1px solid var(--line);
    border-radius: 8px;
    background: var(--panel);
    box-shadow: var(--shadow);
    overflow-wrap: anywhere;
  }
  .lines {
    display: grid;
    gap: 4px;
    max-height: 50vh;
    overflow: auto;
  }
</style>

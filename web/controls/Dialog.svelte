<script lang="ts">
  import type { Snippet } from 'svelte';

  let { title, onclose, children }: { title: string; onclose: () => void; children: Snippet } = $props();

  let dialog: HTMLDialogElement;
  $effect(() => dialog.showModal());
</script>

<dialog bind:this={dialog} aria-label={title} {onclose}>
  <div class="head">
    <h2>{title}</h2>
    <button onclick={() => dialog.close()}>Close</button>
  </div>
  {@render children()}
</dialog>

<style>
  dialog {
    width: 600px;
    max-width: calc(100% - 16px);
    padding: 16px 20px 20px;
    border: 1px solid var(--line);
    border-radius: 10px;
    background: var(--panel);
    color: inherit;
    box-shadow: var(--shadow);
  }
  dialog::backdrop {
    background: #0006;
  }
  .head {
    display: flex;
    align-items: center;
    justify-content: space-between;
    margin-bottom: 12px;
    font-size: 15px;
  }
  .head button {
    font-size: 13px;
  }
</style>

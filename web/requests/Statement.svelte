<script lang="ts">
  import CopyButton from '../controls/CopyButton.svelte';

  /** A statement or an address. A long one shows its first lines until it is opened. */
  let { text, isOpen = false }: { text: string; isOpen?: boolean } = $props();

  let isCut = $state(false);
  let wasOpened = $state(false);

  function watchCut(code: HTMLElement): () => void {
    const observer = new ResizeObserver(() => (isCut = code.scrollHeight > code.clientHeight + 1));
    observer.observe(code);
    return () => observer.disconnect();
  }
</script>

<code class={{ whole: isOpen || wasOpened }} {@attach watchCut}>{text}</code>
{#if isCut || wasOpened}
  <button class="plain link" aria-expanded={wasOpened} onclick={() => (wasOpened = !wasOpened)}>
    {wasOpened ? 'Show less' : 'Show all'}
  </button>
{/if}
{#if isOpen || wasOpened}<CopyButton class="plain link" text={() => text}>Copy</CopyButton>{/if}

<style>
  code {
    display: -webkit-box;
    overflow: hidden;
    -webkit-box-orient: vertical;
    -webkit-line-clamp: 3;
    line-clamp: 3;
    overflow-wrap: anywhere;
    white-space: normal;
  }
  .whole {
    display: block;
    white-space: pre-wrap;
  }
  code ~ :global(button) {
    min-height: 24px;
    margin-right: 12px;
    font-size: 12px;
  }
</style>

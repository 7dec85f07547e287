<script lang="ts">
  import { uploads } from './upload.svelte.ts';

  let picker: HTMLInputElement;

  function onchange(): void {
    void uploads.send(picker.files);
    picker.value = '';
  }
</script>

<input type="file" multiple hidden bind:this={picker} {onchange} />
<button onclick={() => picker.click()} title="Or drop them anywhere on the page">Add files…</button>

<script lang="ts">
  import { choiceOfFiles } from './chosen-files.ts';
  import { uploads } from './upload.svelte.ts';

  let picker: HTMLInputElement;

  function onchange(): void {
    void uploads.add(choiceOfFiles([...(picker.files ?? [])]));
    picker.value = '';
  }
</script>

<input type="file" multiple hidden bind:this={picker} {onchange} />
<button onclick={() => picker.click()} title="Or drop files or folders anywhere on the page">Add files…</button>

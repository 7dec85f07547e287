<script lang="ts">
  import CopyButton from '../controls/CopyButton.svelte';
  import Menu from '../controls/Menu.svelte';

  let { file, url, line }: { file?: string; url?: string; line: number } = $props();

  const urlPath = $derived(file?.split(/[\\/]/).filter(Boolean).map(encodeURIComponent).join('/').replace('%3A', ':'));
  // No one way of quoting these is safe in every shell.
  const isQuotable = $derived(!!file && !/["`$%!\u201c-\u201e\p{Cc}]/u.test(file));
</script>

{#if url}<a class="button" href={url} target="_blank" rel="noreferrer" title={url}>Source Link</a>{/if}
{#if file}
  <Menu label="Open in editor">
    <a href="vscode://file/{urlPath}:{line}">VS Code, at line {line}</a>
    {#if isQuotable}
      <CopyButton class="item" text={() => `rider --line ${line} "${file}"`}>Rider: copy the command</CopyButton>
      <CopyButton class="item" text={() => `devenv "${file}" /command "Edit.GoTo ${line}"`}>
        Visual Studio: copy the command
      </CopyButton>
    {/if}
    <CopyButton class="item" text={() => `${file}:${line}`}>Copy the path and line</CopyButton>
  </Menu>
{/if}

<script lang="ts">
  import type { CaseFile } from '../../server/contract/schemas/case.ts';
  import RemoteContent from '../controls/RemoteContent.svelte';
  import { address } from '../state/address.svelte.ts';
  import { Remote } from '../state/remote.svelte.ts';
  import { apiUrl } from '../state/routes.ts';

  let { snapshot, base }: { snapshot: string; base: string } = $props();

  const later = new Remote(() => apiUrl('case', { snapshot }));
  const earlier = new Remote(() => apiUrl('case', { snapshot: base }));

  /** The last has the most, and is of the warmest program. */
  const recordingOf = (path: string, { steps }: CaseFile): string =>
    `${path}/${steps.findLast(({ capture, file }) => capture === 'recording' && file)?.file}`;

  $effect(() => {
    if (!later.value || !earlier.value) return;
    const sides = { snapshot: recordingOf(snapshot, later.value), base: recordingOf(base, earlier.value) };
    address.change({ ...sides, version: '', baseVersion: '' }, { replace: true });
  });
</script>

<RemoteContent remote={later.value ? earlier : later}>{#snippet children()}{/snippet}</RemoteContent>

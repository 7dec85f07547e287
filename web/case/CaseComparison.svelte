<script lang="ts">
  import type { CaseFile, Step } from '../../server/contract/schemas/case.ts';
  import RemoteContent from '../controls/RemoteContent.svelte';
  import { address } from '../state/address.svelte.ts';
  import { Remote } from '../state/remote.svelte.ts';
  import { apiUrl } from '../state/routes.ts';

  let { snapshot, base }: { snapshot: string; base: string } = $props();

  const later = new Remote(() => apiUrl('case', { snapshot }));
  const earlier = new Remote(() => apiUrl('case', { snapshot: base }));

  /** The last has the most, and is of the warmest program. */
  const lastOf = (kind: Step['capture'], { steps }: CaseFile): string | undefined =>
    steps.findLast(({ capture, file }) => capture === kind && file)?.file;

  $effect(() => {
    if (!later.value || !earlier.value) return;
    const cases = [earlier.value, later.value];
    const isOfMemory = cases[0].findings.at(0)?.impact.unit === 'bytes' && cases.every((each) => lastOf('heap', each));
    const [was, is] = cases.map((each) => lastOf(isOfMemory ? 'heap' : 'recording', each));
    const sides = { snapshot: `${snapshot}/${is}`, base: `${base}/${was}` };
    address.change({ ...sides, version: '', baseVersion: '' }, { replace: true });
  });
</script>

<RemoteContent remote={later.value ? earlier : later}>Opening their captures…</RemoteContent>

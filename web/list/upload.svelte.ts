import { address, freshQuery } from '../state/address.svelte.ts';
import { toProblem, upload } from '../state/api.ts';

/** The upload in progress. It continues when the user goes to another page. */
class Uploads {
  progress = $state<number>();
  problems = $state.raw<string[]>([]);

  async send(files: FileList | null | undefined): Promise<void> {
    if (!files?.length || this.progress !== undefined) return;
    this.progress = 0;
    this.problems = [];
    try {
      const { saved, skipped } = await upload([...files], (share) => (this.progress = share));
      this.problems = skipped.map(({ name, reason }) => `${name} was not added. ${reason}`);
      if (saved.length) address.change(freshQuery({ snapshot: saved.length === 1 ? saved[0] : '' }));
    } catch (error) {
      this.problems = [`Nothing was added. ${toProblem(error).message}`];
    } finally {
      this.progress = undefined;
    }
  }
}

export const uploads = new Uploads();

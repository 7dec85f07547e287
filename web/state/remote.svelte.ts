import type { Problem } from '../../server/contract/schemas/basics.ts';
import { get, toProblem } from './api.ts';
import { clickEnded } from './press.ts';
import type { ApiUrl } from './routes.ts';

const reconnectMs = 1000;

const slowMs = 300;
let slowCount = 0;

/** Only a slow answer dims the old one, since a quick one would make it flicker. A CSS delay would cost a repaint each time. */
async function notingSlowness<Result>(answer: Promise<Result>): Promise<Result> {
  let isSlow = false;
  const count = (change: number): boolean =>
    document.documentElement.toggleAttribute('data-slow', (slowCount += change) > 0);
  const timer = setTimeout(() => (isSlow = count(1)), slowMs);
  try {
    return await answer;
  } finally {
    clearTimeout(timer);
    if (isSlow) count(-1);
  }
}

/**
 * Fetches a URL, and again whenever the URL changes. The last answer stays while the next loads, and a superseded
 * request is aborted. A server that does not answer is asked until it does. Create it during component initialisation;
 * it stops when the component is destroyed.
 */
export class Remote<Result> {
  value = $state.raw<Result>();
  /** The URL that `value` is the answer to. */
  valueUrl = $state<string>();
  problem = $state.raw<Problem>();
  private answeredUrl = $state<string>();
  private attempt = $state(0);
  private readonly url: string | undefined;

  /** `pollMs` says how long after an answer, or a failure, to ask again. */
  constructor(
    urlOf: () => ApiUrl<Result> | undefined,
    pollMs?: (latest: NoInfer<Result> | undefined) => number | undefined,
  ) {
    this.url = $derived(urlOf());
    $effect(() => {
      const { url } = this;
      void this.attempt;
      if (url === undefined) return;
      const controller = new AbortController();
      let timer: ReturnType<typeof setTimeout>;
      const ask = async (): Promise<void> => {
        const outcome = await notingSlowness(get<Result>(url, controller.signal)).then(
          (value) => ({ value, problem: undefined }),
          (error: unknown) => ({ value: undefined, problem: toProblem(error) }),
        );
        // A first answer can push the graph down, and a click that had begun on a frame would be lost.
        if (this.answeredUrl === undefined) await clickEnded();
        if (controller.signal.aborted) return;
        // After a failure the old answer stays only if it is to the same question.
        if (!outcome.problem || url !== this.valueUrl) this.value = outcome.value;
        this.valueUrl = url;
        this.problem = outcome.problem;
        this.answeredUrl = url;
        const delayMs = pollMs?.(outcome.value) ?? (outcome.problem?.code === 'unreachable' ? reconnectMs : undefined);
        if (delayMs !== undefined) timer = setTimeout(ask, document.hidden ? Math.max(delayMs, 5000) : delayMs);
      };
      void ask();
      return () => {
        controller.abort();
        clearTimeout(timer);
      };
    });
  }

  get isLoading(): boolean {
    return this.url !== undefined && this.url !== this.answeredUrl;
  }

  reload = (): void => {
    this.attempt++;
  };
}

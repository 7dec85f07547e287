import { chromium, type Page } from '@playwright/test';
import { browserLaunchOptions } from '../../server/tasks/browser.ts';
import { serve, type Server } from '../../server/testing/programs.ts';
import { median } from './measure.ts';

export async function withPage<Result>(use: (page: Page) => Promise<Result>): Promise<Result> {
  const browser = await chromium.launch(browserLaunchOptions());
  try {
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
    page.setDefaultTimeout(600_000);
    // The TypeScript loader names functions through this helper, also inside code that is sent to the page.
    await page.addInitScript('globalThis.__name = (named) => named');
    // A browser goes on starting for a moment after it has opened its first page.
    await page.waitForTimeout(1500);
    return await use(page);
  } finally {
    await browser.close();
  }
}

export async function withServer<Result>(
  folder: string,
  cache: string,
  use: (server: Server) => Promise<Result>,
  command?: string,
): Promise<Result> {
  const server = await serve(folder, [], { DOTFLAME_CACHE_DIR: cache }, command);
  try {
    return await use(server);
  } finally {
    await server.stop();
  }
}

/** Until the frame after the one in which `selector` first matched. */
export async function painted(page: Page, selector: string): Promise<void> {
  await page.waitForFunction((wanted) => document.querySelector(wanted) !== null, selector);
  await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve))));
}

export const drawnFrame = 'g[data-frame="1"] rect';

export async function settled(page: Page): Promise<void> {
  await page.waitForFunction(
    () => document.querySelector('[aria-busy]') && !document.querySelector('[aria-busy=true]'),
  );
  const alerts = await page.getByRole('alert').allTextContents();
  if (alerts.length) throw new Error(alerts.join(' '));
}

/**
 * What a user does: a click on the `index`th match, a text typed into it, or a change of the address as Back makes it.
 * With `heldMs`, the mouse's button is down for that long before the click.
 */
export type Action =
  { click: string; index?: number; heldMs?: number } | { type: string; into: string } | { address: string };

/** Measured inside the page: from the action until every panel has its answer and has been painted. */
export function clickToPaint(page: Page, action: Action): Promise<number> {
  return page.evaluate(async (act) => {
    const nextPaint = (): Promise<void> => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    const before = location.href;
    if ('click' in act && act.heldMs) {
      const press = new PointerEvent('pointerdown', { bubbles: true, pointerType: 'mouse' });
      document.querySelectorAll(act.click)[act.index ?? 0].dispatchEvent(press);
      await new Promise((resolve) => setTimeout(resolve, act.heldMs));
    }
    const startMs = performance.now();
    if ('click' in act) {
      document.querySelectorAll(act.click)[act.index ?? 0].dispatchEvent(new MouseEvent('click', { bubbles: true }));
    } else if ('type' in act) {
      Object.assign(document.querySelector(act.into) as Element, { value: act.type }).dispatchEvent(
        new Event('input', { bubbles: true }),
      );
    } else {
      history.pushState(null, '', act.address);
      dispatchEvent(new PopStateEvent('popstate'));
    }
    if (location.href === before) throw new Error(`Nothing happened on ${JSON.stringify(act)}`);
    await new Promise((resolve) => setTimeout(resolve));
    while (!document.querySelector('[aria-busy]') || document.querySelector('[aria-busy=true]'))
      await new Promise((resolve) => setTimeout(resolve, 1));
    await nextPaint();
    return performance.now() - startMs;
  }, action);
}

/** Each action is another one, so that none is answered from memory, and each starts from the view at `start`. */
export async function medianClickToPaint(page: Page, start: string, actions: Action[]): Promise<number> {
  const timesMs: number[] = [];
  for (const action of actions) {
    await clickToPaint(page, {
      address: `${start}&listSort=${page.url().includes('listSort=name') ? 'size' : 'name'}`,
    });
    await page.waitForTimeout(150);
    timesMs.push(await clickToPaint(page, action));
  }
  if (process.env.DOTFLAME_BENCH_VERBOSE) console.error(timesMs.map(Math.round).join(' '));
  return median(timesMs);
}

const seven = [0, 1, 2, 3, 4, 5, 6];

/** The first frames are the widest, so these drill-downs rescope the most nodes. */
export const drillDowns = seven.map((index): Action => ({ click: 'g[data-frame]:not(.smaller)', index: index + 1 }));
/** A person's click lasts about this long. */
export const heldDrillDowns = seven.map((index): Action => ({ ...drillDowns[index], heldMs: 80 }));
export const eachOfSeven = (actionOf: (index: number) => Action): Action[] => seven.map(actionOf);

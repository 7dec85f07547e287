// Takes the manual's pictures again: `npx tsx e2e/tutorial-pictures.ts`, after `npm run build`. Each shows the view that
// it links to.
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { packageRoot } from '../server/platform/installation.ts';
import { examples, tempFolder } from '../server/testing/programs.ts';
import { settled, withPage, withServer } from './bench/browser.ts';

const docs = join(packageRoot, 'docs');
const pictures = readFileSync(join(docs, 'tutorial.md'), 'utf8').matchAll(/\((pictures\/\S+)\)\]\(\S+?(\?\S+)\)/g);

await withServer(dirname(examples), tempFolder(), ({ url }) =>
  withPage(async (page) => {
    await page.setViewportSize({ width: 1280, height: 720 });
    for (const [, file, query] of pictures) {
      await page.goto(url + query);
      await page.waitForTimeout(3000);
      await settled(page);
      await page.screenshot({ path: join(docs, file) });
    }
  }),
);

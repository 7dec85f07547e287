import { join } from 'node:path';
import { plantedLine, recordPlantedLines } from '../server/testing/planted-lines.ts';
import { helperRoot, tempFolder } from '../server/testing/programs.ts';
import { expectNoSeriousFault } from './accessibility.ts';
import { expect, methodsIn, panel, test } from './fixtures.ts';

test('a hot method leads to its text, its callees and an editor', async ({ page, start }) => {
  const folder = tempFolder();
  await recordPlantedLines(join(folder, 'a.nettrace'));
  const { url } = await start(folder, ['--source', helperRoot]);
  await page.goto(`${url}?snapshot=a.nettrace`);
  await methodsIn(page, 'Inclusive').filter({ hasText: 'PlantedLines.Plain' }).click();
  await panel(page, 'Selection').getByRole('button', { name: 'Source' }).click();
  const source = panel(page, 'Source');
  // On a busy machine any of the three calls may take longest. lines.test.ts checks their shares.
  const hottest = source.locator('tr.hottest code');
  await expect(hottest).toHaveText(/^ {4}Burn\(.*unitMs\); \/\/ plain \d$/);
  const [, comment] = (await hottest.textContent()).split('// ');
  await expectNoSeriousFault(page);
  await source.getByText('Open in editor').click();
  await expect(source.getByRole('link', { name: /^VS Code/ })).toHaveAttribute(
    'href',
    new RegExp(`^vscode://file/.*/PlantedLines.cs:${plantedLine(comment)}$`),
  );
  await page.keyboard.press('Escape');
  await source.locator('tr.hottest').getByRole('link', { name: 'PlantedLines.Burn' }).click();
  await expect(source).toContainText('Stopwatch.GetTimestamp()');
});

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
  await page.getByRole('link', { name: 'Source', exact: true }).first().click();
  const source = panel(page, 'Source');
  await expect(source.locator('tr.hottest code')).toHaveText('    Burn(3 * unitMs); // plain 3');
  await expectNoSeriousFault(page);
  await source.getByText('Open in editor').click();
  await expect(source.getByRole('link', { name: /^VS Code/ })).toHaveAttribute(
    'href',
    new RegExp(`^vscode://file/.*/PlantedLines.cs:${plantedLine('plain 3')}$`),
  );
  await page.keyboard.press('Escape');
  await source.locator('tr.hottest').getByRole('link', { name: 'PlantedLines.Burn' }).click();
  await expect(source).toContainText('Stopwatch.GetTimestamp()');
});

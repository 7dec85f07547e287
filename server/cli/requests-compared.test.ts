import { expect, test } from 'vitest';
import { recordService } from '../testing/orders/record-service.ts';
import { dotflame } from '../testing/programs.ts';

test('calls that are no longer made at once are the cause, and not what they call', async () => {
  const record = async (SHOP_CALLS_IN_TURN: string) => {
    const { file } = await recordService({
      scenario: 'healthy',
      recorder: 'dotflame',
      flags: ['--requests', '--every-event'],
      warmUp: { seconds: 2 },
      load: { seconds: 5 },
      env: { SHOP_CALLS_IN_TURN, SHOP_EXTRA_MS: '150' },
    });
    return file;
  };
  const files = [await record('0'), await record('1')];
  const { stdout } = await dotflame(['diff', ...files, '--request', 'GET /products/{id}']);
  expect(stdout).toMatch(/\+[\d.]+ ms fewer awaits at once in Storefront\.DescribeProductAsync/);
});

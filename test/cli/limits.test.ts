import { afterAll, test } from 'vitest';
import { pastLimits } from '../robustness/oversized';
import { installBundle } from '../support/bundle';

const { slotwise, write, remove } = await installBundle();
afterAll(remove);

test.concurrent.for(pastLimits)('$name gets a message under a 512 MB heap', async ({ name, text, run }, { expect }) => {
  write(name, text());
  // The default steps take seconds, which `npm run bench -- limits` spends.
  const { status, stdout } = await slotwise(
    ...(run ? ['run', ...run, '--max-steps', '1000'] : ['check']),
    name,
    '--json',
  );
  expect(status).toBe(1);
  expect(stdout).toContain('"code":"limit-exceeded"');
});

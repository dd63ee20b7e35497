import { simulate, textReport } from '@lobby-sdk/simulator';
import { expect, it } from 'vitest';

it('keeps a name’s escape codes out of the terminal', async () => {
  const text = textReport(await simulate({ name: '\u001b[2Jwiped' }, { players: 1 }));
  expect(text).toContain('wiped');
  expect(text).not.toContain('\u001b');
});

// Set SCREENSHOTS to a folder to keep a picture of each step.
import { expect, it, onTestFinished } from 'vitest';
import { launchChromium } from '../../test/chromium.js';
import { startDemo } from './demo.js';

const ADA = '<img src=x onerror=alert(1)>';
const BO = '"Bo" & <b>co</b>';
const MESSAGE = '<script>alert(2)</script><i>gl hf</i>';

const heading = (page, name) => page.getByRole('heading', { name, level: 2 });
const button = (page, name) => page.getByRole('button', { name, exact: typeof name === 'string' });
const openCard = (page) => page.locator('.card[aria-disabled="false"]').first();

/** Reaches a control with Tab alone, and presses Enter. */
async function byKeyboard(page, control) {
  await control.waitFor();
  for (let tabs = 0; !(await control.evaluate((it) => it.matches(':focus'))); tabs++) {
    expect(tabs).toBeLessThan(40);
    await page.keyboard.press('Tab');
  }
  await page.keyboard.press('Enter');
}

it('takes two people from a party to a rematch, one by keyboard and one on a phone', async () => {
  const demo = await startDemo(0);
  onTestFinished(() => demo.close());
  const browser = await launchChromium();
  onTestFinished(() => browser.close());
  const faults = [];
  async function signIn(name, viewport) {
    const page = await browser.newPage({ viewport });
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('console', (line) => line.type() === 'error' && faults.push(line.text()));
    page.on('dialog', (dialog) => faults.push(dialog.message()));
    await page.goto(demo.url);
    await page.getByLabel('Pick a name').fill(name);
    await page.keyboard.press('Enter');
    await heading(page, 'Find a match').waitFor();
    return page;
  }
  const ada = await signIn(ADA, { width: 1200, height: 800 });
  const bo = await signIn(BO, { width: 360, height: 740 });
  const both = [ada, bo];
  const choose = (page, control) => (page === ada ? byKeyboard(page, control) : control.click());

  async function inspect(step) {
    for (const [i, page] of both.entries()) {
      expect(await page.locator('body :is(img, script), bdi *').count()).toBe(0);
      expect(await page.evaluate('document.documentElement.scrollWidth - innerWidth')).toBe(0);
      const path = `${process.env.SCREENSHOTS}/${step}-${i}.png`;
      if (process.env.SCREENSHOTS) await page.screenshot({ path, fullPage: true });
    }
  }

  await choose(ada, button(ada, `Invite ${BO}`));
  await choose(bo, button(bo, 'Join'));
  await choose(bo, button(bo, 'Ready'));
  await ada.getByText('ready', { exact: true }).waitFor();
  await bo.getByLabel('Send to').selectOption('party');
  await bo.getByLabel('Message', { exact: true }).fill(MESSAGE);
  await bo.keyboard.press('Enter');
  await ada.getByRole('log').getByText(`party ${BO} ${MESSAGE}`).waitFor();
  await inspect('party');

  await choose(ada, button(ada, /^Doubles/));
  await bo.locator('#window', { hasText: /±(100|150|250|400)/ }).waitFor();
  expect(await bo.locator('#why').textContent()).toMatch(/\d/);
  await ada.getByRole('row', { name: 'Tickets waiting 0 1' }).waitFor();
  await inspect('queue');
  for (const name of ['Kite', 'Wren'])
    await demo.addBot({ name, rating: 1520, mode: 'doubles', thinkMs: 30 });

  await choose(ada, button(ada, 'Accept'));
  await inspect('ready');
  await choose(bo, button(bo, 'Accept'));
  await heading(ada, 'Ban an arena').waitFor();
  await inspect('veto');
  await choose(ada, openCard(ada));

  // Whoever picks first does so; then the other reloads, and must find the draft as it was.
  const isDrafting = (page) => heading(page, 'Draft your hero').isVisible();
  await expect
    .poll(async () => (await isDrafting(ada)) || isDrafting(bo), { timeout: 30_000 })
    .toBe(true);
  const [first, second] = (await isDrafting(ada)) ? both : [bo, ada];
  const hero = await openCard(first).locator('strong').textContent();
  await choose(first, openCard(first));
  await heading(second, 'Draft your hero').waitFor();
  await second.reload();
  await heading(second, 'Draft your hero').waitFor();
  await button(second, `${hero} Taken`).waitFor();
  await second.getByRole('log').getByText(MESSAGE).waitFor();
  await inspect('draft');
  await choose(second, openCard(second));

  for (const round of [1, 2, 3]) {
    for (const page of both) await heading(page, `Round ${round} of 3`).waitFor();
    if (round === 2) await inspect('game');
    for (const page of both) await choose(page, openCard(page));
  }
  await ada.locator('#rating').waitFor();
  const [, from, to] = /(\d+) → (\d+)/.exec(await ada.locator('#rating').textContent());
  const outcome = await heading(ada, /Victory|Defeat|Draw/).textContent();
  if (outcome !== 'Draw') expect(Math.sign(to - from)).toBe(outcome === 'Victory' ? 1 : -1);
  await ada.getByRole('row', { name: 'Matches started 0 1' }).waitFor();
  await inspect('result');

  for (const page of both) await choose(page, button(page, 'Rematch'));
  for (const page of both) await heading(page, 'Match found').waitFor();
  expect(faults).toEqual([]);
}, 180_000);

import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium, type Browser } from 'playwright-core';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'];

/** Starts the Chromium named by CHROMIUM_PATH, or else the one on PATH, with its own traffic off. */
export function launchChromium(): Promise<Browser> {
  const { CHROMIUM_PATH, PATH = '' } = process.env;
  const onPath = PATH.split(delimiter).flatMap((folder) => NAMES.map((name) => join(folder, name)));
  const executablePath = (CHROMIUM_PATH ? [CHROMIUM_PATH] : onPath).find(existsSync);
  if (!executablePath) {
    throw new Error(
      'This test needs Chromium. Install it (`sudo apt-get install chromium`), or set CHROMIUM_PATH to its executable.',
    );
  }
  const args = [
    '--disable-background-networking',
    '--disable-component-update',
    '--disable-sync',
    '--no-first-run',
    '--disable-quic',
  ];
  return chromium.launch({ executablePath, args });
}

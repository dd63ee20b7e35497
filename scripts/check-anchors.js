// Fails on a link to a missing heading of its own page, which is the one kind that typedoc lets by.
import { readdirSync, readFileSync } from 'node:fs';
import { parseHTML } from 'linkedom';

const guides = readdirSync('site/documents').map((file) => `documents/${file}`);
for (const page of ['index.html', ...guides]) {
  const { document } = parseHTML(readFileSync(`site/${page}`, 'utf8'));
  for (const link of document.querySelectorAll('.tsd-typography a[href^="#"]')) {
    const href = link.getAttribute('href');
    if (document.getElementById(decodeURIComponent(href.slice(1)))) continue;
    console.error(`site/${page} links to ${href}, but has no such heading.`);
    process.exitCode = 1;
  }
}

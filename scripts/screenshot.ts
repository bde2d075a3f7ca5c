import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { launchChromium } from './browser/chromium';
import { createProfile } from './browser/code-server';
import { Workbench } from './browser/workbench';
import { root } from './root';

const usage = `npm run screenshot -- FILE OUT.png [OPTION...] [STEP...]

Shows FILE in VS Code (code-server) with this checkout as its extension, takes the steps in order, and saves a picture.

Options  --report          show the page of "slotwise report" instead, whole; it takes no steps
         --theme NAME      light (default), dark, contrast or contrast-light
         --size WxH        of the window: 1400x900
         --scale N         device pixels for each CSS pixel: 1
         --locale TAG      such as zh-cn
         --setting K=JSON  such as slotwise.searchBudget=0
Steps    --lens TEXT       click the first lens in view that holds TEXT
         --hover WORD[@TEXT]  rest the mouse on WORD, on the first line in view that holds TEXT
         --goto LINE[:COLUMN]
         --set NAME=VALUE  set a control of the panel
         --click TEXT      click the first thing in the panel that holds TEXT
         --section TEXT    scroll the panel to the section whose title holds TEXT
         --command TITLE   run a command from the palette
         --pick TEXT       choose from an open quick pick
         --type TEXT       type; --press KEY presses a key, such as Shift+ArrowDown
         --wait TEXT       until the window shows TEXT, or for that many seconds
         --open FILE       close all editors, and open another file
         --shot OUT.png    save a picture on the way`;

const themes: Record<string, string> = {
  light: 'Light Modern',
  dark: 'Dark Modern',
  contrast: 'Default High Contrast',
  'contrast-light': 'Default High Contrast Light',
};

function assignment(text: string): [string, string] {
  return [text.slice(0, text.indexOf('=')), text.slice(text.indexOf('=') + 1)];
}

const steps: Record<string, (workbench: Workbench, value: string) => Promise<unknown>> = {
  lens: (workbench, text) => workbench.lens(text).click(),
  hover: (workbench, text) => workbench.hover(text.split('@')[0], text.split('@')[1]),
  goto: (workbench, place) => workbench.goTo(place),
  set: (workbench, text) => workbench.setControl(...assignment(text)),
  click: ({ panel }, text) => panel.locator('.pick, button', { hasText: text }).first().click(),
  section: ({ panel }, text) =>
    panel
      .locator('h2', { hasText: text })
      .first()
      .evaluate((heading) => heading.scrollIntoView()),
  command: (workbench, title) => workbench.command(title),
  pick: (workbench, text) => workbench.pick(text),
  type: ({ page }, text) => page.keyboard.type(text),
  press: ({ page }, key) => page.keyboard.press(key),
  wait: ({ page }, text) =>
    Number(text) ? page.waitForTimeout(Number(text) * 1000) : page.getByText(text).first().waitFor(),
  async open(workbench, file) {
    await workbench.command('View: Close All Editor Groups');
    await workbench.openFile(resolve(file));
  },
  shot: ({ page }, path) => page.screenshot({ path }),
};

const { values, positionals, tokens } = parseArgs({
  allowPositionals: true,
  tokens: true,
  options: {
    ...Object.fromEntries(Object.keys(steps).map((name) => [name, { type: 'string' } as const])),
    report: { type: 'boolean' },
    theme: { type: 'string', default: 'light' },
    size: { type: 'string', default: '1400x900' },
    scale: { type: 'string', default: '1' },
    locale: { type: 'string', default: 'en' },
    setting: { type: 'string', multiple: true, default: [] },
  },
});
const [width, height] = values.size.split('x').map(Number);
const screen = { viewport: { width, height }, deviceScaleFactor: Number(values.scale), locale: values.locale };

async function shootReport(home: string, file: string, path: string) {
  const report = join(home, 'report.html');
  const args = [join(root, 'dist/slotwise.js'), 'report', file, '-o', report, '--locale', values.locale];
  if (file.endsWith('.html')) symlinkSync(file, report);
  else execFileSync(process.execPath, args, { stdio: 'inherit' });
  const browser = await launchChromium();
  const page = await browser.newPage({ ...screen, colorScheme: values.theme === 'dark' ? 'dark' : 'light' });
  await page.goto(pathToFileURL(report).href);
  await page.screenshot({ path, fullPage: true });
  await browser.close();
}

async function shootEditor(home: string, file: string, path: string) {
  const settings = values.setting.map(assignment).map(([key, json]) => [key, JSON.parse(json)]);
  createProfile(home, { 'workbench.colorTheme': themes[values.theme], ...Object.fromEntries(settings) });
  symlinkSync(root, join(home, 'extensions/slotwise'));
  const workbench = await Workbench.start(home, screen);
  const { page, panel } = workbench;
  try {
    await workbench.open(dirname(file), { openFile: workbench.uri(file) });
    await page.locator('.tab.active', { hasText: basename(file) }).waitFor();
    await page.locator('.activitybar .action-item.checked').click();
    await page.mouse.move(0, 0);
    // The button in the editor's title shows once the server has answered for this file.
    await page.locator('.editor-actions .codicon-graph').waitFor();
    await page.waitForTimeout(1000);
    for (const token of tokens) {
      if (token.kind !== 'option' || !Object.hasOwn(steps, token.name)) continue;
      await steps[token.name](workbench, token.value ?? '');
      await page.waitForTimeout(1000);
      if (await page.locator('iframe.webview:visible').count()) await panel.locator('h1').waitFor();
    }
  } finally {
    await page.screenshot({ path });
    await workbench.stop();
  }
}

async function main() {
  if (positionals.length !== 2) {
    console.error(usage);
    process.exit(2);
  }
  const [file, picture] = positionals.map((path) => resolve(path));
  const home = mkdtempSync(join(tmpdir(), 'slotwise-'));
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(130));
  try {
    await (values.report ? shootReport : shootEditor)(home, file, picture);
  } finally {
    rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  }
}

main();

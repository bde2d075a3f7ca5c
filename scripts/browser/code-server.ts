import { execFileSync, spawn } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';

/** VS Code for a browser, which stands in where the desktop program cannot be downloaded or shown. */
export const codeServer = process.env.CODE_SERVER ?? join(homedir(), '.cache/slotwise/code-server/bin/code-server');

export const hasCodeServer = existsSync(codeServer);

const quietSettings = {
  'workbench.startupEditor': 'none',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.enableExperiments': false,
  'workbench.welcomePage.walkthroughs.openOnInstall': false,
  'chat.disableAIFeatures': true,
  'editor.hover.above': false,
  'editor.minimap.enabled': false,
  'editor.occurrencesHighlight': 'off',
  'editor.stickyScroll.enabled': false,
  'files.autoSave': 'off',
  'git.enabled': false,
  'security.workspace.trust.startupPrompt': 'never',
  'telemetry.telemetryLevel': 'off',
  'extensions.autoCheckUpdates': false,
  'extensions.autoUpdate': false,
  'extensions.ignoreRecommendations': true,
  'json.schemaDownload.enable': false,
};

/** A throw-away profile in `home`, with nothing installed. */
export function createProfile(home: string, settings: object = {}): void {
  mkdirSync(join(home, 'data/User'), { recursive: true });
  mkdirSync(join(home, 'extensions'), { recursive: true });
  writeFileSync(join(home, 'data/User/settings.json'), JSON.stringify({ ...quietSettings, ...settings }));
}

/** VS Code takes a display language only from a language pack. An empty one leaves its own words in English. */
export function addLanguagePack(home: string, locale: string): void {
  const folder = join(home, 'extensions/language-pack');
  const words = join(folder, 'words.json');
  const localizations = [{ languageId: locale, translations: [{ id: 'vscode', path: 'words.json' }] }];
  const manifest = { name: 'pack', publisher: 'test', version: '1.0.0', engines: { vscode: '*' } };
  mkdirSync(folder, { recursive: true });
  writeFileSync(words, JSON.stringify({ contents: {} }));
  writeFileSync(join(folder, 'package.json'), JSON.stringify({ ...manifest, contributes: { localizations } }));
  const extensions = [{ extensionIdentifier: { id: 'test.pack' }, version: manifest.version }];
  const packs = { [locale]: { hash: 'empty', label: locale, extensions, translations: { vscode: words } } };
  writeFileSync(join(home, 'data/languagepacks.json'), JSON.stringify(packs));
}

/** The same flags select the profile in desktop VS Code. */
export function profileFlags(home: string): string[] {
  return [`--user-data-dir=${join(home, 'data')}`, `--extensions-dir=${join(home, 'extensions')}`];
}

function invocation(home: string, args: readonly string[]) {
  const config = join(home, 'config.yaml');
  writeFileSync(config, 'auth: none\n');
  // PORT would override --bind-addr. Without its own Node first on PATH, no extension starts.
  const { PORT: _, ...inherited } = process.env;
  const PATH = dirname(codeServer) + delimiter + process.env.PATH;
  return {
    args: [`--config=${config}`, ...profileFlags(home), ...args],
    env: { ...inherited, PATH, EXTENSIONS_GALLERY: '{}', XDG_DATA_HOME: home },
  };
}

export function installExtension(home: string, vsix: string): void {
  const { args, env } = invocation(home, ['--install-extension', vsix]);
  execFileSync(codeServer, args, { env });
}

/** Serves the profile in `home` on a free port of the loopback interface. */
export async function serve(home: string, flags: readonly string[]): Promise<{ host: string; stop(): void }> {
  const offline = ['--disable-telemetry', '--disable-update-check', '--disable-proxy'];
  const { args, env } = invocation(home, ['--bind-addr=127.0.0.1:0', ...offline, ...flags]);
  const server = spawn(codeServer, args, { env, detached: true, stdio: ['ignore', 'pipe', 'ignore'] });
  const stop = () => {
    process.off('exit', stop);
    if (server.pid && server.exitCode === null) process.kill(-server.pid, 'SIGKILL');
  };
  process.on('exit', stop);
  const host = await new Promise<string>((resolve, reject) => {
    server.stdout.on('data', (data) => {
      const address = /listening on http:\/\/([\d.:]+)/.exec(data)?.[1];
      if (address) resolve(address);
    });
    server.on('error', reject);
    server.on('exit', (code) => reject(new Error(`code-server exited with ${code}`)));
  });
  return { host, stop };
}

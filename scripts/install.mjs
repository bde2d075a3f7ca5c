// Installs the dependencies where they are missing, so that `npm start` and `npm test` work in a fresh clone.
import { execSync } from 'node:child_process';
import { existsSync, lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const modules = join(root, 'node_modules');
const { devDependencies } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
const missing = Object.keys(devDependencies).filter((name) => !existsSync(join(modules, name, 'package.json')));

if (missing.length > 0 && lstatSync(modules, { throwIfNoEntry: false })?.isSymbolicLink()) {
  // `npm ci` would empty a folder that other checkouts share.
  console.warn(`node_modules is a link, so it is left as it is. It lacks ${missing.join(', ')}.`);
} else if (missing.length > 0) {
  // The last two flags undo what `npm install --global GIT-URL` leaves in the environment. Standard output stays
  // clean for `npm pack`, whose output is the name of the tarball.
  execSync('npm ci --ignore-scripts --include=dev --no-audit --no-fund --global=false --location=project', {
    cwd: root,
    stdio: ['ignore', process.stderr, process.stderr],
  });
}

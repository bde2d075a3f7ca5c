import { buildSync } from 'esbuild';
import { root } from '../root';

const { outputFiles } = buildSync({
  absWorkingDir: root,
  entryPoints: ['client/webview/main.tsx', 'client/webview/styles/index.css'],
  outdir: 'dist',
  bundle: true,
  minify: true,
  // The browser of the oldest VS Code that the manifest allows.
  target: 'chrome122',
  write: false,
});

/** The panels' script and style sheet, which every page carries inline. */
export default { script: outputFiles[0].text, style: outputFiles[1].text };

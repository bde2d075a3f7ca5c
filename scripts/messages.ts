// npm run messages -- [FOLDER...]: lists what l10n/zh-cn/ lacks, for all of server/src or for some folders of it.
import { translationFaults } from './templates';

const headings = {
  notLiteral: 'Templates that are not one string literal',
  missing: 'Templates with no translation',
  mismatched: 'Translations with other placeholders than their template',
  unused: 'Translations that no message uses',
};

const folders = process.argv.slice(2);
for (const [kind, all] of Object.entries(translationFaults())) {
  const wanted = (line: string): boolean => folders.some((folder) => line.startsWith(folder));
  const lines = folders.length === 0 || kind === 'unused' ? all : all.filter(wanted);
  if (lines.length === 0) continue;
  console.log(`${headings[kind as keyof typeof headings]} (${lines.length}):\n${lines.join('\n')}\n`);
  process.exitCode = 1;
}

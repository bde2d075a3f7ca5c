import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { generatedFiles } from '../../scripts/generated';
import { translationFaults } from '../../scripts/templates';

test.for(generatedFiles())('%s is as `npm run generate` writes it', ([file, expected]) => {
  const text = readFileSync(path.join(__dirname, '../..', file), 'utf8');
  expect(text.replaceAll('\r\n', '\n')).toBe(expected);
});

test('every message has its Chinese, as `npm run messages` checks', () => {
  expect(translationFaults()).toEqual({ notLiteral: [], missing: [], mismatched: [], unused: [] });
});

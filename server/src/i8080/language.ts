import type { Language } from '../core/language';

export const i8080: Language = {
  id: 'i8080',
  name: '8080 assembly',
  suffixes: ['.8080', '.com'],
  comments: [[';']],
  rules: {},
  recognises: () => false,
  analyze: async () => ({ diagnostics: [] }),
};

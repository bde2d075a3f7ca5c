import type { Language } from '../core/language';

export const x87: Language = {
  id: 'x87',
  name: 'x87 assembly',
  suffixes: ['.x87'],
  comments: [[';'], ['#']],
  rules: {},
  recognises: () => false,
  analyze: async () => ({ diagnostics: [] }),
};

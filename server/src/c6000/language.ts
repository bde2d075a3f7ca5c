import type { Language } from '../core/language';

export const c6000: Language = {
  id: 'c6000',
  name: 'C6000 assembly',
  suffixes: ['.sa', '.s62', '.s64', '.s64p', '.s67', '.s674', '.c6x'],
  comments: [[';'], ['*']],
  rules: {},
  recognises: () => false,
  analyze: async () => ({ diagnostics: [] }),
};

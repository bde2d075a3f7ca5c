import type { Language } from '../core/language';

export const pli: Language = {
  id: 'pli-float',
  name: 'PL/I',
  suffixes: ['.pli', '.pl1'],
  comments: [['/*', '*/']],
  rules: {},
  recognises: () => false,
  analyze: async () => ({ diagnostics: [] }),
};

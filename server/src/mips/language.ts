import type { Language } from '../core/language';

export const mips: Language = {
  id: 'mips-dlx',
  name: 'MIPS64 and DLX',
  suffixes: ['.mips', '.dlx'],
  comments: [[';']],
  rules: {},
  recognises: () => false,
  analyze: async () => ({ diagnostics: [] }),
};

import { commonRules, type Rules } from '../core/diagnostic';
import { languages } from '../languages';

export const severityChoices = ['error', 'warning', 'info', 'hint', 'off'] as const;

export const allRules: Rules = Object.assign({}, commonRules, ...languages.map((language) => language.rules));

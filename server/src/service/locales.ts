import chinese from '#embedded/translations';
import { Wording } from './wording';

/** Simplified Chinese for the tags that mean it, and otherwise English. */
export function wordingFor(locale = 'en'): Wording {
  return /^zh([-_](cn|sg|hans)\b|$)/i.test(locale) ? new Wording('zh-cn', chinese) : new Wording();
}

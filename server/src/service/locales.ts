import { Wording } from './wording';

export function wordingFor(locale = 'en'): Wording {
  return new Wording(locale);
}

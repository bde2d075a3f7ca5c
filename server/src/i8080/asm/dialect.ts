import type { Source } from '../../core/source';

/**
 * Digital Research's ASM, MAC and RMAC, or Microsoft's M80. Either is read with all the other's directives;
 * the dialect decides only what the two read differently.
 */
export type Dialect = 'mac' | 'm80';

const m80Only =
  /^[^;'"]{0,40}?(?:(?<![\w$.])\.(?:8080|z80|phase|radix|comment|printx|[xs]all|xlist)\b|\bdefl\s|::|##)/i;

export function likelyDialect({ uri, lines }: Source): Dialect {
  return /\.(?:mac|m80)$/i.test(uri) || lines.some((line) => m80Only.test(line)) ? 'm80' : 'mac';
}

/** What a name is looked up by. To ASM and MAC, a `$` inside it is only a spacer. */
export function keyOf(name: string, dialect: Dialect): string {
  const upper = name.toUpperCase();
  return dialect === 'mac' && upper.includes('$', 1) ? upper[0] + upper.slice(1).replaceAll('$', '') : upper;
}

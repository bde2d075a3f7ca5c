export interface Word {
  readonly text: string;
  readonly start: number;
  readonly end: number;
}

export interface Token extends Word {
  readonly kind: 'name' | 'number' | 'string' | 'sign';
}

export const nameStart = String.raw`[\p{L}_?@.$]`;
export const namePart = String.raw`[\p{L}\p{N}_?@.$]`;
/** A string may lack its closing quote. */
export const quoted = `'[^']*(?:''[^']*)*'?|"[^"]*(?:""[^"]*)*"?`;

const token = new RegExp(
  String.raw`[\s\0- ]*(?:([Xx]'[\dA-Fa-f]+'|\d[\w$]*)|(${nameStart}${namePart}*)|(${quoted})|(<[<=>]|>[=>]|==|##|[^\s\0- ]))`,
  'uy',
);

export function tokenize(line: string, start: number, end: number): Token[] {
  const text = line.slice(0, end);
  const tokens: Token[] = [];
  token.lastIndex = start;
  for (let match = token.exec(text); match; match = token.exec(text)) {
    const [, number, name, string, sign] = match;
    const spelling = number ?? name ?? string ?? sign;
    const kind = number ? 'number' : name ? 'name' : string ? 'string' : 'sign';
    tokens.push({ kind, text: spelling, start: token.lastIndex - spelling.length, end: token.lastIndex });
  }
  return tokens;
}

/** The tokens between commas. A comma in brackets belongs to its operand. */
export function splitOperands(tokens: readonly Token[]): Token[][] {
  const operands: Token[][] = tokens.length > 0 ? [[]] : [];
  let depth = 0;
  for (const each of tokens) {
    depth += Number(each.text === '(') - Number(each.text === ')');
    if (each.text === ',' && depth <= 0) operands.push([]);
    else operands[operands.length - 1].push(each);
  }
  return operands;
}

/** What a string holds. Undefined if it is not closed. */
export function unquote(text: string): string | undefined {
  const [quote] = text;
  const inside = text.slice(1, -1);
  const closed = text.length > 1 && text.endsWith(quote) && !inside.replaceAll(quote + quote, '').includes(quote);
  return closed ? inside.replaceAll(quote + quote, quote) : undefined;
}

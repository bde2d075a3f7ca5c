import { lineSpan, type Span } from '../../core/source';

export interface Token {
  readonly text: string;
  readonly span: Span;
}

/** One line, cut into its fields. */
export interface Statement {
  readonly labels: readonly Token[];
  /** The mnemonic or directive. */
  readonly head?: Token;
  readonly operands: readonly Token[];
  /** Where the comment starts, or else the line's length. */
  readonly end: number;
}

export const namePattern = String.raw`[\p{L}_.$][\p{L}\p{N}_.$]*`;
const labelPattern = new RegExp(String.raw`\s*(${namePattern})\s*:`, 'uy');
const stringPattern = /"(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)'/y;

/** Text pasted from a book or typed with a Chinese keyboard has these. Each stays one column wide. */
const lookalikes: Readonly<Record<string, string>> = {
  '−': '-',
  '–': '-',
  '，': ',',
  '；': ';',
  '：': ':',
  '（': '(',
  '）': ')',
};

/** The line up to its comment, with the inside of each string blanked. */
function codeOf(line: string): string {
  let code = '';
  let last = '';
  for (let at = 0; at < line.length; at++) {
    const char = lookalikes[line[at]] ?? line[at];
    if (char === ';' || line.startsWith('//', at)) break;
    if (char === '#') {
      // `#8` is a constant where an operand is due. Elsewhere `#` opens a comment.
      const rest = line.slice(at + 1, at + 9);
      const due = last === ',' ? /^\S|^ [-\d]/.test(rest) : /^\d/.test(rest) && /\b(?:trap|syscall)\s+$/i.test(code);
      if (!due && !(last === '' && /^include\s/i.test(rest))) break;
    }
    stringPattern.lastIndex = at;
    const quoted = char === '"' || char === "'" ? stringPattern.exec(line)?.[0] : undefined;
    code += quoted ? '"'.repeat(quoted.length) : char;
    at += (quoted?.length ?? 1) - 1;
    if (char.trim()) last = char;
  }
  return code;
}

export function splitLine(line: string, uri: string, number: number, expandedFrom?: Span): Statement {
  const code = codeOf(line);
  const token = (start: number, raw: string): Token => {
    const column = start + raw.length - raw.trimStart().length;
    const end = column + raw.trim().length;
    const span = lineSpan(uri, number, column, end);
    const text = (raw.includes('"') ? line : code).slice(column, end);
    return { text, span: expandedFrom ? { ...span, expandedFrom } : span };
  };
  const labels: Token[] = [];
  let at = 0;
  labelPattern.lastIndex = 0;
  for (let label = labelPattern.exec(code); label; label = labelPattern.exec(code)) {
    labels.push(token(at, label[0].slice(0, -1)));
    at = labelPattern.lastIndex;
  }
  const word = /^\s*[^\s"]+|^\s*\S+/.exec(code.slice(at))?.[0];
  if (!word) return { labels, operands: [], end: code.length };
  const head = token(at, word);
  at += word.length;
  const operands: Token[] = [];
  for (const field of code.slice(at).trim() ? code.slice(at).split(',') : []) {
    // The simulators also take a space for a comma.
    let start = at;
    for (const part of field.split(/(?<=[\w)]\s)(?=\s*[\w$#])/)) {
      operands.push(token(start, part));
      start += part.length;
    }
    at += field.length + 1;
  }
  return { labels, head, operands, end: code.length };
}

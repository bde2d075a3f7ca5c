import { URI, Utils } from 'vscode-uri';
import { type Diagnostic, diagnoser } from './diagnostic';
import { limits } from './limits';
import { msg } from './message';
import { lineSpan, type Source } from './source';

const diagnose = diagnoser({});

/** Ends the work on a file at once. The diagnostic is then the whole result. */
export class Refused extends Error {
  constructor(readonly diagnostic: Diagnostic) {
    super(diagnostic.message.template);
  }
}

/** Why no language should be given this text, if there is a reason. */
export function refusalOf({ uri, text, lines }: Source): Diagnostic | undefined {
  const name = Utils.basename(URI.parse(uri));
  const start = lineSpan(uri, 0, 0, 0);
  if (text.includes('\0')) {
    const message = msg('{name} holds NUL bytes, so it is UTF-16 or binary. Save it as UTF-8 text.', { name });
    return diagnose('not-text', start, message);
  }
  if (text.length > limits.fileCharacters) {
    const message = msg('{name} is past the limit of {limit} characters.', { name, limit: limits.fileCharacters });
    return diagnose('limit-exceeded', start, message);
  }
  if (lines.length > limits.fileLines) {
    const message = msg('{name} is past the limit of {limit} lines.', { name, limit: limits.fileLines });
    return diagnose('limit-exceeded', start, message);
  }
  return undefined;
}

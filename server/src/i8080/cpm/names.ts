/* A CP/M file name is eleven characters: eight of name and three of type, in capitals, padded with spaces. */

const legal = /^([^\0- \x7f-\uffff<>.,;:=?*[\]|/\\"]{1,8})(?:\.([^\0- \x7f-\uffff<>.,;:=?*[\]|/\\"]{1,3}))?$/;

/** Undefined for a file that CP/M could not name, and so does not see. */
export function fromHostName(hostName: string): string | undefined {
  const [, name, type = ''] = legal.exec(hostName) ?? [];
  return name === undefined ? undefined : (name.padEnd(8) + type.padEnd(3)).toUpperCase();
}

/** Undefined for a name with a wildcard, or with a character that could lead out of the folder. */
export function toHostName(name: string): string | undefined {
  const hostName = `${name.slice(0, 8).trimEnd()}.${name.slice(8).trimEnd()}`.replace(/\.$/, '');
  return fromHostName(hostName) === name ? hostName : undefined;
}

/** Bit 7 of each character is an attribute, such as read-only. */
export function nameIn(bytes: Uint8Array): string {
  return String.fromCharCode(...bytes.map((byte) => byte & 0x7f)).toUpperCase();
}

export const bytesOf = (text: string): number[] => Array.from(text, (character) => character.charCodeAt(0));

export const matches = (pattern: string, name: string): boolean =>
  [...pattern].every((character, at) => character === '?' || character === name[at]);

/** The drive and name that the command processor makes of a word: the start of a file control block. */
export function parseFileName(word: string): number[] {
  const [, drive, name = '', type = ''] = /^(?:([A-Z]):)?([^=_.:;<>]*)(?:\.([^=_.:;<>]*))?/.exec(word) ?? [];
  const field = (text: string, width: number): string =>
    text.replace(/\*.*/, '?'.repeat(width)).padEnd(width).slice(0, width);
  return [drive ? drive.charCodeAt(0) - 0x40 : 0, ...bytesOf(field(name, 8) + field(type, 3))];
}

import type { Terminal } from '../../core/host';
import { msg } from '../../core/message';
import { i8080Limits } from '../limits';
import { Fault } from './fault';

const [CTRL_C, BACKSPACE, TAB, LF, CR, CTRL_U, CTRL_X, DELETE] = [3, 8, 9, 10, 13, 21, 24, 127];

/**
 * A busy program, such as BASIC, looks for Ctrl-C and throws other keys away. So lines that are piped or pasted
 * are kept from it until it waits for a key, or has asked this often.
 */
const pollsBetweenLines = 100_000;

/** CP/M's console on a terminal. */
export class Console {
  /** All that has been shown. */
  output = '';
  /** How often the program has asked whether a key is waiting, and how many it has taken. */
  polls = 0;
  keys = 0;
  private unsent = '';
  private held: number | undefined;
  private afterReturn = false;
  private hiddenUntilPoll = 0;

  constructor(private readonly terminal: Terminal) {}

  get written(): number {
    return this.output.length + this.unsent.length;
  }

  /** Bit 7 is parity, or a program's own mark, and terminals ignored it. */
  write(byte: number): void {
    const limit = i8080Limits.outputCharacters;
    if (this.written >= limit) {
      throw new Fault(
        msg('The program printed more than the limit of {limit} characters.', { limit }),
        'limit-exceeded',
      );
    }
    this.unsent += String.fromCharCode(byte & 0x7f);
  }

  flush(): void {
    if (this.unsent) this.terminal.write(this.unsent);
    this.output += this.unsent;
    this.unsent = '';
  }

  ready(): boolean {
    this.polls++;
    return this.held !== undefined || (this.polls > this.hiddenUntilPoll && this.terminal.ready());
  }

  /** Waits until there is a key, and leaves it to be read. A line ends with CR alone, however the host ends it. */
  async peek(): Promise<number> {
    this.flush();
    while (this.held === undefined) {
      const key = (await this.terminal.read())?.charCodeAt(0);
      if (key === undefined) throw new Fault(msg('The program waits for input, and there is none.'));
      if (key !== LF) this.held = key & 0xff;
      else if (!this.afterReturn) this.held = CR;
      this.afterReturn = key === CR;
    }
    return this.held;
  }

  async read(): Promise<number> {
    const key = await this.peek();
    this.held = undefined;
    this.keys++;
    this.hiddenUntilPoll = key === CR && this.terminal.ready() ? this.polls + pollsBetweenLines : 0;
    return key;
  }

  async readWithEcho(): Promise<number> {
    const key = await this.read();
    if (key >= 0x20 || [BACKSPACE, TAB, CR].includes(key)) this.write(key);
    return key;
  }

  /** A line, with CP/M's editing keys. Undefined if it starts with Ctrl-C, which ends the program. */
  async readLine(most: number): Promise<number[] | undefined> {
    const line: number[] = [];
    const erase = (count: number): void => {
      for (const _ of line.splice(Math.max(0, line.length - count))) {
        for (const byte of [BACKSPACE, 0x20, BACKSPACE]) this.write(byte);
      }
    };
    while (line.length < most) {
      const key = await this.read();
      if (key === CR) break;
      if (key === CTRL_C && line.length === 0) return undefined;
      if (key === BACKSPACE || key === DELETE) erase(1);
      else if (key === CTRL_U || key === CTRL_X) erase(line.length);
      else {
        line.push(key);
        this.write(key);
      }
    }
    this.write(CR);
    return line;
  }
}

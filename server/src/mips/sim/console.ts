import { fromDouble, toDouble } from '../floats';
import type { Memory } from './memory';

export const controlPort = 0x10000;
const dataPort = 0x10008;

/** WinMIPS64's memory-mapped terminal, and the system calls by which EduMIPS64 prints. */
export class Console {
  output = '';
  /** The run waits until `give` is called. */
  wants?: 'number' | 'character';

  constructor(private readonly memory: Memory) {}

  /** The commands for graphics and for clearing the screen do nothing. */
  command(code: number): void {
    const data = this.memory.read(dataPort, 8);
    if (code === 1) this.output += `${BigInt.asUintN(64, data)}\n`;
    if (code === 2) this.output += `${data}\n`;
    if (code === 3) this.output += `${toDouble(data).toFixed(6)}\n`;
    if (code === 4) this.output += this.memory.text(Number(data));
    if (code === 8) this.wants = 'number';
    if (code === 9) this.wants = 'character';
  }

  give(typed: string): void {
    const text = typed.trim();
    let value = BigInt(typed.charCodeAt(0) || 0);
    if (this.wants === 'number')
      value = /^[-+]?\d*$/.test(text) ? BigInt(/\d/.test(text) ? text : 0) : fromDouble(Number(text));
    this.memory.write(dataPort, 8, BigInt.asIntN(64, value));
    this.wants = undefined;
  }

  /** 4 writes to the terminal and 5 is printf, each with its arguments at `block`. Undefined for any other call. */
  call(code: number, block: number): bigint | undefined {
    let next = 0;
    const argument = (): number => Number(this.memory.read(block + 8 * next++, 4));
    let text: string;
    if (code === 4 && [1, 2].includes(argument())) text = this.memory.text(argument(), Math.min(argument(), 65536));
    else if (code === 5) {
      text = this.memory.text(argument()).replace(/%([dis%])/g, (_, kind: string) => {
        if (kind === '%') return '%';
        return kind === 's' ? this.memory.text(argument()) : String(argument());
      });
    } else return undefined;
    this.output += text;
    return BigInt(text.length);
  }
}

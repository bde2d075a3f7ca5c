/** What has been typed at a simulated program, and not read yet. */
export class Keyboard {
  private typed = '';
  private ended = false;
  private wake?: () => void;

  constructor(private readonly signal: AbortSignal) {
    signal.addEventListener('abort', () => this.wake?.());
  }

  /** Null ends the input. */
  type(text: string | null): void {
    if (text === null) this.ended = true;
    else this.typed += text;
    this.wake?.();
  }

  ready(): boolean {
    return this.typed !== '';
  }

  async read(): Promise<string | undefined> {
    while (!this.ready() && !this.ended) {
      this.signal.throwIfAborted();
      await new Promise<void>((resolve) => {
        this.wake = resolve;
      });
    }
    const character = this.typed.at(0);
    this.typed = this.typed.slice(1);
    return character;
  }
}

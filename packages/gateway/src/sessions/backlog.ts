/** Frames that wait their turn, as text: parsed, a frame can take twenty times the memory. */
export class Backlog {
  private readonly texts: string[] = [];
  private length = 0;

  constructor(private readonly maxLength: number) {}

  /** @returns `false` if there is no space for it. */
  add(text: string): boolean {
    if (this.length + text.length > this.maxLength) return false;
    this.length += text.length;
    this.texts.push(text);
    return true;
  }

  next(): string | undefined {
    const text = this.texts.shift();
    this.length -= text?.length ?? 0;
    return text;
  }
}

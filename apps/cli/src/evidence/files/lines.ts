import { openInput } from '../../client/arguments';

export interface TextLine {
  /** Counted from 1, as an editor counts. */
  readonly number: number;
  readonly text: string;
}

/** Far above any receipt, whose body is at most a few MiB in base64. */
const LONGEST_LINE = 2 ** 25;

/** Yields the lines that are not blank. `readline` would hold a line of any length, where this throws `tooLong()`. */
export async function* readLines(file: string, tooLong: () => Error): AsyncGenerator<TextLine, void> {
  let number = 0;
  let unfinished = '';
  const numbered = (texts: string[]): TextLine[] =>
    texts.map((text) => ({ number: ++number, text: text.trim() })).filter(({ text }) => text !== '');

  for await (const chunk of (await openInput(file)).setEncoding('utf8') as AsyncIterable<string>) {
    const texts = chunk.split('\n');
    texts[0] = unfinished + texts[0];
    unfinished = texts.pop() as string;
    if (unfinished.length > LONGEST_LINE) throw tooLong();
    yield* numbered(texts);
  }
  yield* numbered([unfinished]);
}

/** Controls, line separators, and the marks that reverse the direction of what follows. */
const UNPRINTABLE = /[\p{Cc}\u2028\u2029\p{Bidi_Control}]/gu;

export type Cell = string | number | boolean | null | undefined;

/** Text of a tenant's or a receiver's, as one line that cannot steer a terminal. */
export function printable(text: string): string {
  return text.replace(
    UNPRINTABLE,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** One line of results. */
export function say(line: string): void {
  console.log(printable(line));
}

/** One line for the person, kept out of a pipe's way. */
export function note(line: string): void {
  console.error(`${process.stderr.isTTY ? '\r\x1b[K' : ''}${printable(line)}`);
}

/** Overwrites itself, and so is shown only on a terminal. */
export function showProgress(line: string): void {
  if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${printable(line)}`);
}

export function sayJson(value: unknown): void {
  sayJsonText(JSON.stringify(value));
}

/** In valid JSON, raw tabs and line ends are only spacing, and any other escape leaves the value as it was. */
export function sayJsonText(json: string): void {
  say(json.replace(/[\t\r\n]/g, ' '));
}

export function sayTable(rows: readonly (readonly Cell[])[]): void {
  const texts = rows.map((row) => row.map((cell) => printable(String(cell ?? '-'))));
  const widths: number[] = [];
  for (const row of texts) row.forEach((text, at) => (widths[at] = Math.max(widths[at] ?? 0, text.length)));
  for (const row of texts)
    say(
      row
        .map((text, at) => text.padEnd(widths[at] ?? 0))
        .join('  ')
        .trimEnd(),
    );
}

/** A resource, as JSON or as a field to a line. */
export function sayResource(resource: object, { json }: { json?: boolean }): void {
  if (json) return sayJson(resource);
  sayTable(
    Object.entries(resource)
      .filter(([, value]) => value !== null && value !== undefined)
      .map(([name, value]) => [name, typeof value === 'object' ? JSON.stringify(value) : (value as Cell)]),
  );
}

/** Gives undefined for text that is not JSON. The parser's own error would quote the text, which may hold a secret. */
export function parseJsonOrNothing(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/**
 * Finds these headers in whatever was pasted: a raw request, curl's arguments or its -v output, JSON, a browser's
 * inspector, or the way that Node, Python, PHP or Go prints them.
 */
export function findHeaders(pasted: string, names: readonly string[]): Record<string, string> {
  const text = pasted.replaceAll('\\/', '/').replace(/\\[rn]/g, '\n');
  const headers: Record<string, string> = {};
  for (const name of names) {
    const spelling = name.replace(/[^\w-]/g, '\\$&').replaceAll('-', '[-_]');
    const between = String.raw`(?:[\s\\'"\]:=>[,]|b(?=['"]))+`;
    const pattern = new RegExp(String.raw`(?<![\w/-])(?:HTTP_)?${spelling}${between}([^\\'"\]\r\n]+)`, 'i');
    // On one line, a value ends where the next `name: ` begins.
    const value = pattern
      .exec(text)?.[1]
      ?.replace(/\s+[\w-]+:\s.*/, '')
      .replace(/[\s,;]+$/, '');
    if (value) headers[name] = value;
  }
  return headers;
}

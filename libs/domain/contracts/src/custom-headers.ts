const MAX_HEADERS = 20;
const MAX_BYTES = 8 * 1024;
const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;
const PRINTABLE_ASCII = /^[ -~]*$/;

/** On a partner's copy of an event, it names the taxpayer that the event belongs to. */
export const ORIGIN_HEADER = 'Aviso-Origin-Tenant';

/** Headers that frame the message, steer the connection, or are Aviso's own whatever the profile. */
const RESERVED =
  /^(host|content-.*|transfer-encoding|te|trailer|connection|keep-alive|proxy-.*|expect|upgrade|http2-settings|aviso-sequence|aviso-origin-tenant)$/;

/** Every body is JSON in UTF-8, so this is all that an endpoint may say of it. Some receivers assume Latin-1 otherwise. */
const WITH_CHARSET = /^ *application\/json *; *charset *= *(utf-8|"utf-8") *$/i;

export function isContentType(headerName: string): boolean {
  return headerName.toLowerCase() === 'content-type';
}

/** Why `value` cannot be an endpoint's `headers`, worded to follow a field's name. It never quotes a value. */
export function customHeadersFault(value: unknown): string | undefined {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) {
    return 'must be an object of names and values, such as {"Authorization": "Bearer …"}';
  }
  const headers: [string, unknown][] = Object.entries(value);
  if (headers.length > MAX_HEADERS) return `must have at most ${MAX_HEADERS} headers`;

  const seen = new Set<string>();
  let bytes = 0;
  for (const [name, text] of headers) {
    // The name is not quoted either: it may be a whole pasted line, credential and all.
    if (!TOKEN.test(name)) return 'must have names such as "X-Api-Key", with no spaces, colons or accents';
    if (typeof text !== 'string') return `must give "${name}" a string`;
    bytes += name.length + text.length;
    if (bytes > MAX_BYTES) return `must be at most ${MAX_BYTES / 1024} KiB in all`;
    if (!PRINTABLE_ASCII.test(text)) return `must give "${name}" printable ASCII, with no line breaks`;

    const lowerName = name.toLowerCase();
    if (isContentType(name)) {
      if (!WITH_CHARSET.test(text)) {
        return `may set "${name}" only to "application/json; charset=utf-8", because Aviso controls the body`;
      }
    } else if (RESERVED.test(lowerName)) return `must not set "${name}", which Aviso controls`;
    if (seen.has(lowerName)) return `must not set "${name}" twice; names are the same in any letter case`;
    seen.add(lowerName);
  }
  return undefined;
}

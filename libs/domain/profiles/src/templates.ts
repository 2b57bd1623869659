import type { Json } from './definition';
import type { RequestFacts, Placeholder, Placeholders } from './placeholders';

const PLACEHOLDER = /\{\{(.*?)\}\}/;
const LONE_PLACEHOLDER = /^\{\{(\w+)\}\}$/;
const DATA = Symbol('the published bytes');

/** Fixed text, or text that depends on the attempt. */
type Piece = string | ((attempt: RequestFacts) => string);

/** The body is the text before `{{data}}`, the published bytes untouched, and the text after. */
export function compileEnvelope(
  envelope: Json,
  placeholders: Placeholders,
): (attempt: RequestFacts) => Buffer {
  const pieces = jsonPieces(envelope, placeholders);
  const texts = pieces.filter((piece) => piece !== DATA);
  if (pieces.length - texts.length !== 1) throw new Error('the envelope must hold "{{data}}" exactly once');
  const before = join(texts.slice(0, pieces.indexOf(DATA)));
  const after = join(texts.slice(pieces.indexOf(DATA)));
  return (attempt) =>
    Buffer.concat([Buffer.from(before(attempt)), attempt.event.data, Buffer.from(after(attempt))]);
}

/** A subject is any text, so whatever a header cannot carry is percent-encoded. */
export function compileHeader(
  template: string,
  placeholders: Placeholders,
): (attempt: RequestFacts) => string {
  const write = compileText(template, placeholders);
  return (attempt) => write(attempt).replace(/[^ -~]+/g, (text) => encodeURIComponent(text.toWellFormed()));
}

function jsonPieces(template: Json, placeholders: Placeholders): (Piece | typeof DATA)[] {
  if (template === '{{data}}') return [DATA];
  if (typeof template === 'string' && PLACEHOLDER.test(template)) {
    const name = LONE_PLACEHOLDER.exec(template)?.[1];
    const read = name === undefined ? compileText(template, placeholders) : find(name, placeholders);
    return [(attempt) => JSON.stringify(read(attempt))];
  }
  if (typeof template !== 'object' || template === null) return [JSON.stringify(template)];

  const isList = Array.isArray(template);
  const members = Object.entries(template).flatMap(([key, value], index) => [
    (index === 0 ? '' : ',') + (isList ? '' : `${JSON.stringify(key)}:`),
    ...jsonPieces(value, placeholders),
  ]);
  return isList ? ['[', ...members, ']'] : ['{', ...members, '}'];
}

function compileText(template: string, placeholders: Placeholders): (attempt: RequestFacts) => string {
  // Splitting on a pattern with a group leaves the placeholders' names at the odd indexes.
  const pieces = template.split(PLACEHOLDER).map((part, index): Piece => {
    if (index % 2 === 0) return part;
    const read = find(part, placeholders);
    return (attempt) => String(read(attempt) ?? '');
  });
  return join(pieces);
}

function find(name: string, placeholders: Placeholders): Placeholder {
  const placeholder = Object.hasOwn(placeholders, name) ? placeholders[name] : undefined;
  if (placeholder) return placeholder;
  throw new Error(
    `{{${name}}} cannot be used there; the choices are ${Object.keys(placeholders).join(', ')}`,
  );
}

function join(pieces: readonly Piece[]): (attempt: RequestFacts) => string {
  return (attempt) => {
    let text = '';
    for (const piece of pieces) text += typeof piece === 'string' ? piece : piece(attempt);
    return text;
  };
}

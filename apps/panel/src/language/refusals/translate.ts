import { labelOf } from './labels';
import { LIBRARIES } from './libraries';
import { PHRASEBOOK, SLOT } from './phrasebook';
import { SPECIFICS } from './specifics';

interface Slot {
  readonly kind: string;
  readonly name: string;
  /** The fixed words between this slot and the next one, or the end. */
  readonly after: string;
}

interface Entry {
  readonly start: string;
  readonly slots: readonly Slot[];
  readonly spanish: string;
}

/** A message quotes what the user typed, and the work of matching it grows faster than its length. */
const LONGEST_MESSAGE = 2_000;

/** Those with the most fixed words come first, so that "must be <+description>" is tried only when nothing else fits. */
const ENTRIES: readonly Entry[] = Object.entries({ ...PHRASEBOOK, ...LIBRARIES })
  .sort(([one], [other]) => other.replace(SLOT, '').length - one.replace(SLOT, '').length)
  .map(([english, spanish]) => {
    const [start = '', ...rest] = english.split(SLOT);
    const slots: Slot[] = [];
    while (rest.length > 0) {
      const [kind = '', name = '', after = ''] = rest.splice(0, 3);
      slots.push({ kind, name, after });
    }
    return { start, slots, spanish };
  });

/** One message of the API in Spanish. It is undefined unless the phrasebook has every part, so it is never half English. */
export function translate(english: string): string | undefined {
  if (english.length > LONGEST_MESSAGE) return undefined;
  for (const { start, slots, spanish } of ENTRIES) {
    if (!english.startsWith(start) || !english.endsWith(slots.at(-1)?.after ?? '')) continue;
    const values = fill(slots, english.slice(start.length));
    if (values) return spanish.replace(SLOT, (_slot, _kind, name: string) => values[name] ?? '');
  }
  return undefined;
}

/** A field's fault as a sentence that names the field by its label. */
export function translateFault(field: string, message: string): string | undefined {
  const spanish = translate(message);
  return spanish && `${labelOf(field)}: ${withFullStop(spanish)}`;
}

/**
 * A refusal that was kept as one text, such as a rejected record's reason. It may start with its code, and is either a
 * sentence or its fields' faults joined by semicolons.
 */
export function translateDetail(detail: string): string | undefined {
  const text = detail.replace(/^[a-z_]+: /, '');
  return (/^[A-Z"]/.test(text) ? translate(text) : undefined) ?? translateFaults(text.split('; '));
}

export function asSentence(text: string): string {
  return withFullStop(text.charAt(0).toUpperCase() + text.slice(1));
}

function withFullStop(text: string): string {
  return /[.?]$/.test(text) ? text : `${text}.`;
}

/** A message may hold a semicolon of its own, so one fault may span several of the pieces. */
function translateFaults(pieces: readonly string[]): string | undefined {
  const sentences: string[] = [];
  let end = pieces.length;
  for (let start = end - 1; start >= 0; start--) {
    const [field = '', ...words] = pieces.slice(start, end).join('; ').split(' ');
    const sentence = translateFault(field, words.join(' '));
    if (!sentence) continue;
    sentences.unshift(sentence);
    end = start;
  }
  return end === 0 ? sentences.join(' ') : undefined;
}

/** Shares the text out among the slots, trying each place where a slot could end. */
function fill([slot, ...others]: readonly Slot[], text: string): Record<string, string> | undefined {
  if (!slot) return text === '' ? {} : undefined;
  for (let end = 0; end <= text.length; end++) {
    if (!text.startsWith(slot.after, end)) continue;
    const values = fill(others, text.slice(end + slot.after.length));
    const value = values && valueOf(slot, text.slice(0, end));
    if (value !== undefined) return { ...values, [slot.name]: value };
  }
  return undefined;
}

function valueOf({ kind, name }: Slot, text: string): string | undefined {
  if (kind === '') return SPECIFICS[name]?.(text) ?? text;
  if (text === '') return kind === '?' ? '' : undefined;
  return translate(text) ?? (kind === '+' && isBareValues(text) ? text : undefined);
}

/** Outside its quotes, such a text has no space but after a comma, and so holds no English. */
function isBareValues(text: string): boolean {
  return !/(?<!,) /.test(text.replace(/"(\\.|[^"\\])*"/g, ''));
}

import type { Schemas } from '../../api/client';
import { InputError } from '../../api/faults';
import { say } from '../../language/language';

export type Rejected = Schemas['RejectedRecord'];

/** A record's parts as the form holds them. */
export interface Draft {
  readonly key: string;
  readonly headers: ReadonlyMap<string, string>;
  readonly value: string;
}

export function draftOf({ key, headers, value }: Rejected): Draft {
  return { key: key ?? '', headers: new Map(Object.entries(headers)), value: value ?? '' };
}

/**
 * Only what differs from the record. The rest then keeps its bytes, which a text box could have altered.
 * @throws InputError for an empty value, and for an edited part that still has a stand-in for a byte that is not UTF-8.
 */
export function correctionOf(record: Rejected, draft: Draft): Schemas['RecordCorrection'] {
  if (draft.value.trim() === '')
    throw new InputError(
      'value',
      say(
        'The value is empty, so nothing was published.',
        'El valor está vacío, así que no se publicó nada.',
      ),
    );
  const original = draftOf(record);
  const changed = (
    part: string,
    was: string | undefined,
    is: string | undefined,
  ): string | null | undefined => {
    if (is === was) return undefined;
    if (record.not_utf8.includes(part) && is?.includes('\uFFFD'))
      throw new InputError(
        part,
        say(
          'Replace each \uFFFD with the character that was meant. Nothing was published.',
          'Cambia cada \uFFFD por el carácter que corresponde. No se publicó nada.',
        ),
      );
    return is ?? null;
  };
  const headers = [...new Set([...original.headers.keys(), ...draft.headers.keys()])].flatMap((name) => {
    const text = changed(`headers.${name}`, original.headers.get(name), draft.headers.get(name));
    return text === undefined ? [] : [[name, text] as const];
  });
  const key = changed('key', original.key, draft.key);
  return {
    fingerprint: record.fingerprint,
    key: key === '' ? null : key,
    headers: Object.fromEntries(headers),
    value: changed('value', original.value, draft.value),
  };
}

/** Browsers read Latin-1 as Windows-1252, which adds the euro sign and curly quotes to it. */
export function readAsLatin1(base64: string): string {
  return new TextDecoder('latin1').decode(Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0)));
}

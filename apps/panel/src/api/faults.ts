import { language } from '../language/language';
import { asSentence, translate } from '../language/refusals/translate';
import { ApiError } from './client';

/** What is wrong with one field of a form. */
export interface Fault {
  readonly text: string;
  /** The API's own words, where the panel cannot put them in the reader's language. They follow the text. */
  readonly english?: string;
}

/** Input that the panel refuses before it asks the API. The message is a sentence in the reader's language. */
export class InputError extends ApiError {
  constructor(
    readonly field: string,
    message: string,
  ) {
    super(422, { detail: message });
  }
}

export function faultOf(error: ApiError | null | undefined, name: string): Fault | undefined {
  if (error instanceof InputError) return error.field === name ? { text: error.message } : undefined;
  const faults = error?.problem?.errors?.filter(({ field }) => field === name) ?? [];
  if (faults.length === 0) return undefined;
  // The API words each message to follow the field's name.
  const english = faults.map(({ message }) => `${name} ${message}`).join('; ');
  if (language.get() === 'en') return { text: english };
  const spanish = faults.flatMap(({ message }) => translate(message) ?? []);
  return spanish.length === faults.length
    ? { text: spanish.map(asSentence).join(' ') }
    : { text: 'No se aceptó este valor.', english };
}

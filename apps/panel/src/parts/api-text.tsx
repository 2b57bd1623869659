import type { ReactNode } from 'react';
import type { ApiError } from '../api/client';
import { InputError } from '../api/faults';
import { language } from '../language/language';
import { translateDetail, translateFault } from '../language/refusals/translate';

/** A reason or a warning that the API gave, in the reader's language if the phrasebook has it. */
export function ApiText({ text }: { text: string }): ReactNode {
  if (language.get() === 'en') return text;
  return (
    translateDetail(text) ?? (
      <>
        Mensaje del servicio: <span lang="en">{text}</span>
      </>
    )
  );
}

/** What a refusal says beyond its headline. In Spanish each faulty field has a line, under its label. */
export function Explanation({ error, headline }: { error: ApiError; headline: string }): ReactNode {
  const line = (text: string, key = 0, lang?: 'en'): ReactNode =>
    text !== headline && (
      <p key={key} lang={lang}>
        {text}
      </p>
    );
  const either = (spanish: string | undefined, english: string, key?: number): ReactNode =>
    spanish ? line(spanish, key) : line(english, key, 'en');

  if (!error.message) return null;
  if (language.get() === 'en' || error instanceof InputError) return line(error.message);
  const faults = error.problem?.errors ?? [];
  if (faults.length === 0) return either(translateDetail(error.message), error.message);
  return faults.map(({ field, message }, index) =>
    either(translateFault(field, message), `${field} ${message}`, index),
  );
}

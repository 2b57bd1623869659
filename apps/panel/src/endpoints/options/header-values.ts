import { InputError } from '../../api/faults';
import { say } from '../../language/language';
import { readHeaders } from './texts';

const STARS = /\*{8}|^\*+$/;

/** The headers of a form as the API takes them. A saved one that was left alone keeps its mask, and so its value. */
export function readHeaderFields(form: FormData, field: string): Record<string, string> {
  const textIn = (name: string): string => String(form.get(name) ?? '').trim();
  const prefix = `${field}.saved.`;
  const savedNames = [...form.keys()]
    .filter((key) => key.startsWith(prefix))
    .map((key) => key.slice(prefix.length));
  const typed = [
    ...savedNames.map((name) => [name, textIn(`${field}.new.${name}`)] as const).filter(([, value]) => value),
    ...Object.entries(readHeaders(`${textIn('charset')}\n${textIn(field)}`)),
  ];

  const headers = new Map(savedNames.map((name) => [name, textIn(prefix + name)]));
  for (const [name, value] of typed) {
    if (STARS.test(value))
      throw new InputError(
        textIn(`${field}.new.${name}`) === value ? `${field}.new.${name}` : field,
        say(
          `Type the real value of ${name}, with no stars in its place.`,
          `Escribe el valor real de ${name}, sin asteriscos en su lugar.`,
        ),
      );
    headers.set(savedNames.find((saved) => saved.toLowerCase() === name.toLowerCase()) ?? name, value);
  }
  return Object.fromEntries(headers);
}

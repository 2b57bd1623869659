import { isContentType, Refusal } from '@aviso/contracts';
import { MASK, type Masking } from '../masking';

/** The headers that a tenant has Aviso add to every attempt. */
export type CustomHeaders = Readonly<Record<string, string>>;

/** Shows the names of headers, and hides their values. A `Content-Type` can hold no secret, and is shown. */
export const HEADER_MASKING: Masking<CustomHeaders> = {
  mask: (headers) =>
    Object.fromEntries(
      Object.entries(headers).map(([name, value]) => [name, isContentType(name) ? value : MASK]),
    ),
  hasMask: (headers) => Object.values(headers).includes(MASK),
  unmask(given, stored) {
    const entries = Object.entries(given).map(([name, value]): [string, string] => [
      name,
      realValueOf(name, value, headerValue(stored ?? {}, name)),
    ]);
    return entries.length === 0 ? null : Object.fromEntries(entries);
  },
};

/** A header's value, whatever the case of its name. */
export function headerValue(headers: CustomHeaders, name: string): string | undefined {
  return Object.entries(headers).find(([other]) => other.toLowerCase() === name.toLowerCase())?.[1];
}

/** Text around the mask, as in `Bearer ********`, would put stars in the place of a credential that works. */
function realValueOf(name: string, given: string, stored: string | undefined): string {
  if (given === MASK && stored !== undefined) return stored;
  const isAroundMask = given.includes(MASK) && stored !== undefined && !stored.includes(MASK);
  if (given !== MASK && !isAroundMask) return given;
  throw Refusal.invalid([{ field: 'headers', message: `must give "${name}" its real value, not the mask` }]);
}

import type { Rule } from './rules';

/** The usual spelling of an IANA time zone, if there is one of this name. A `+` that was not escaped arrives as a space. */
export function zoneNamed(name: unknown): string | undefined {
  if (typeof name !== 'string' || !/^\s*[A-Za-z]/.test(name)) return undefined;
  try {
    const timeZone = name.trim().replace(/ (?=\d)/, '+');
    return new Intl.DateTimeFormat('en', { timeZone }).resolvedOptions().timeZone;
  } catch {
    return undefined;
  }
}

/**
 * A name that `timeZoneRule` has passed, as it is stored. Node knows some zones by a former name, such as Asia/Calcutta,
 * and whoever wrote the present one should read it back.
 */
export function tidyTimeZone(name: string): string {
  const usual = zoneNamed(name) as string;
  const written = name.trim();
  return usual.toLowerCase() === written.toLowerCase() || written.includes(' ') ? usual : written;
}

export const timeZoneRule: Rule = (name) =>
  zoneNamed(name) ? undefined : 'must be an IANA time zone, such as America/El_Salvador';
